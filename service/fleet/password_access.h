#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "vision/time.h"

namespace ocelli::fleet {

// Decides which Secrets workers may read: those that a camera names, and that were found to be labelled as a
// camera's password. It reads no clock. One thread at a time.
class PasswordAccess {
 public:
  static constexpr Seconds recheck_interval{60};
  // Longer than a worker takes to read a Secret again. It must see for itself that one is gone or has lost
  // its label, since it does not stop a camera for being refused: a starting API server refuses everyone.
  static constexpr Seconds notice{70};

  // The Secrets that cameras name. One that is new here is readable if `readable` has it.
  void want(const std::set<std::string>& named, const std::set<std::string>& readable);
  // Those to look at, beginning with the ones for which a camera waits.
  std::vector<std::string> due(Instant now) const;
  void found(const std::string& secret, bool labelled, Instant now);

  std::set<std::string> readable() const;

 private:
  struct SecretState {
    bool readable = false;
    int misses = 0;  // in a row
    std::optional<Instant> checked;

    Seconds interval() const;
  };

  std::map<std::string, SecretState> secrets_;
};

}  // namespace ocelli::fleet
