#pragma once

#include <vector>

#include "ocelli/v1/event.pb.h"
#include "service/store/database.h"
#include "vision/time.h"

namespace ocelli {

// The motion, visits and tampering that have started and not ended. They are kept apart from the log, where
// retention may remove their start. It lives within one transaction.
class OpenEvents {
 public:
  explicit OpenEvents(Database& database);

  // Of every event that is logged.
  void note(const v1::Event& event);
  // An end for each, which lasted until `last_seen`. Noting them closes them.
  std::vector<v1::Event> ends(UtcTime last_seen, UtcTime now);

 private:
  Database& database_;
  Statement open_;
  Statement close_;
};

}  // namespace ocelli
