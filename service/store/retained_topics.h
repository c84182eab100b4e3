#pragma once

#include <set>
#include <string>

#include "service/store/store.h"

namespace ocelli {

// The MQTT topics on which a broker may retain a message of ours, so that those of a camera that is removed
// are cleared even after a restart. One thread at a time. What the disk refuses is written with a later call.
class RetainedTopics {
 public:
  explicit RetainedTopics(Store& store);

  const std::set<std::string>& all() const { return topics_; }
  // Before they are published.
  void add(const std::set<std::string>& topics);
  // Once the others are cleared.
  void keep_only(std::set<std::string> topics);

 private:
  void save();

  Store& store_;
  std::set<std::string> topics_;
  std::set<std::string> saved_;
};

}  // namespace ocelli
