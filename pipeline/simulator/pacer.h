#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "pipeline/simulator/rtsp_session.h"

namespace ocelli {

// One thread that serves many sessions: it answers their requests, and sends their frames when they are due.
// Waking up costs more than sending a small frame, so it sends in rounds that are a few milliseconds apart.
// Any thread may call it.
class Pacer {
 public:
  // Throws `resource_exhausted`.
  Pacer();
  ~Pacer();

  void add(std::unique_ptr<RtspSession> session);
  int feeds() const { return feeds_; }
  pthread_t thread() { return thread_.native_handle(); }

 private:
  struct Client;
  using Queue = std::multimap<Instant, Client*>;
  struct Client {
    std::unique_ptr<RtspSession> session;
    std::uint32_t watched = 0;  // epoll's events
    std::optional<Queue::iterator> turn;
  };

  void run(const std::stop_token& stop);
  void welcome_newcomers();
  void send_due(Instant now);
  // Follows every call of the client's session, and destroys a client that is over.
  void settle(Client& client);

  const int poller_;
  const int bell_;  // rings for a newcomer, and for the end
  std::atomic<int> feeds_ = 0;
  std::mutex mutex_;  // taken last
  std::vector<std::unique_ptr<RtspSession>> newcomers_;
  // Of the thread.
  std::map<int, Client> clients_;  // by descriptor
  Queue queue_;
  std::jthread thread_;
};

}  // namespace ocelli
