#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "pipeline/base/periodic_task.h"
#include "service/fleet/camera_resource.h"

namespace ocelli::fleet {

struct Password {
  std::string value;
  std::string problem;  // why there is none
  bool certain = true;  // otherwise the Secret could not be read, and may be as it was
};

// Reads Secrets on a thread of its own, so that nobody waits for Kubernetes. It keeps them in memory, while
// they are asked for. Any thread may call it.
class Passwords {
 public:
  // `on_read` is called on that thread, and must not call back.
  Passwords(kube::Client& client, std::function<void()> on_read);

  // From a read begun at or after `since`. If there has been none, it asks for one.
  std::optional<Password> get(const SecretKey& key, Instant since);
  // It does not wait for a read under way, but `on_read` is not called once it has returned.
  void stop();

 private:
  using Key = std::pair<std::string, std::string>;
  struct Reading {
    Password password;
    std::optional<Instant> read;
    Instant needed;  // the latest `since`
    Instant asked;

    bool fresh(Instant since) const { return read && *read >= since; }
  };

  std::optional<Key> next_due();
  Password read(const SecretKey& key);
  void read_due(const std::stop_token& stop);

  kube::Client& client_;
  std::mutex mutex_;  // for the next two; never held during a read
  std::function<void()> on_read_;
  std::map<Key, Reading> readings_;
  PeriodicTask reads_;
};

}  // namespace ocelli::fleet
