#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "pipeline/resources/workload.h"

namespace ocelli {

using NodeLabels = std::map<std::string, std::string>;

// Cameras that cost the same and may run on the same nodes.
struct CameraClass {
  std::uint64_t id = 0;  // from 1; never used again
  Workload workload;
  bool guessed = false;  // its stream is only assumed
  NodeLabels selector;
};

// Sorts cameras into classes, so that a large fleet has few things to price. One thread at a time.
class CameraClasses {
 public:
  // The class has only the settings that cost something, and a bit rate rounded up to two digits.
  std::shared_ptr<const CameraClass> of(const Workload& workload, bool guessed, const NodeLabels& selector);
  // Forgets those that nobody holds.
  void sweep();
  std::size_t size() const { return classes_.size(); }

 private:
  struct Order {
    bool operator()(const CameraClass& a, const CameraClass& b) const;
  };

  std::map<CameraClass, std::shared_ptr<const CameraClass>, Order> classes_;
  std::uint64_t last_id_ = 0;
};

}  // namespace ocelli
