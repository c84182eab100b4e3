#pragma once

#include <map>
#include <string>
#include <vector>

#include "vision/time.h"

namespace ocelli::fleet {

// Judges workers by when their Leases were seen to change. Time during which a worker may have been unable to
// renew, or we to see it, never counts against it. It reads no clock. One thread at a time.
class Liveness {
 public:
  enum class Health {
    timely,
    late,  // silent for half its duration, or not seen to renew since we began to look
    dead,
  };

  // Between two calls of advance(). After a longer gap, this process has been suspended.
  static constexpr Seconds max_step{3};

  // A worker that may or may not be running. One that is known stays as it is.
  void expect(const std::string& worker, Seconds duration, Instant now);
  void renewed(const std::string& worker, Seconds duration, Instant now);
  // It has said so itself.
  void stopped(const std::string& worker, Instant now);
  // For an overdue worker whose Lease has been read directly, and had not changed.
  void confirm_dead(const std::string& worker);
  void forget(const std::string& worker) { workers_.erase(worker); }

  void advance(Instant now);
  // We cannot see the Leases, or could not until now. Every worker that is not dead gets a whole duration.
  void interrupt(Instant now);

  // These are as of the latest time given. A worker that is not known is dead.
  Health health(const std::string& worker) const;
  Seconds silence(const std::string& worker) const;
  // Silent for their whole duration, and not yet confirmed dead.
  std::vector<std::string> overdue() const;
  // Whether, just after an interruption, some worker has yet to show that it runs. Placing cameras now would
  // give them all to the first that does.
  bool settling() const;

 private:
  struct Worker {
    Seconds duration{};
    Instant since;        // its latest renewal, or when we began to look
    bool proven = false;  // `since` is a renewal
    bool dead = false;
    bool stopped = false;
  };

  bool awaits_proof(const Worker& worker) const;

  std::map<std::string, Worker> workers_;
  Instant now_;
  Instant interrupted_;
  Instant last_sign_;  // of any worker, or an interruption
};

}  // namespace ocelli::fleet
