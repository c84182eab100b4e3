#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace ocelli {

struct SeatingLimits {
  int connections = 256;
  // Together fewer than the connections, so that there is always one that can make way.
  int calls = 64;
  int streams = 128;
};

// Gives each connection a thread, and always has room for a new one: when it is full, the oldest connection
// that is neither in a call nor a stream is dropped. So whatever others hold open, a health probe is
// answered. Any thread may call it.
class Seating {
 public:
  enum class Use { waiting, call, stream, dropped, finished };

  class Seat {
   public:
    Seat(Seating& seating, int socket) : seating_(seating), socket_(socket) {}

    int socket() const { return socket_; }
    // Throws resource_exhausted if there are as many calls or streams as there may be.
    void use_for(Use use);

   private:
    friend Seating;
    Seating& seating_;
    int socket_;
    Use use_ = Use::waiting;
    std::jthread thread_;
  };

  explicit Seating(std::function<void(Seat&)> serve, SeatingLimits limits = {})
      : serve_(std::move(serve)), limits_(limits) {}
  // Gives calls in progress a moment, then drops every connection.
  ~Seating();

  // Closes the socket once it is served. Never waits for a client.
  void adopt(int socket);

 private:
  int count(Use use) const;
  void run(Seat& seat);
  static void drop(Seat& seat);

  std::function<void(Seat&)> serve_;
  SeatingLimits limits_;
  std::mutex mutex_;  // guards the list, each seat's use, and the closing of its socket
  std::condition_variable changed_;
  std::list<Seat> seats_;  // oldest first
};

}  // namespace ocelli
