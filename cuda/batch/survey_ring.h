#pragma once

#include <cstdint>
#include <memory>

#include "cuda/runtime/memory.h"
#include "vision/survey.h"

namespace ocelli::cuda {

// Pinned memory that the kernel writes surveys straight into. They are read in the order in which they were
// reserved. Few frames have one, so the batches in flight share the room that one full batch would need.
class SurveyRing {
 public:
  explicit SurveyRing(std::size_t capacity) : surveys_(capacity) {}

  std::size_t room() const { return surveys_.size() - (reserved_ - read_); }
  SurveyCell* reserve() { return at(reserved_++).cells.data(); }
  // The oldest, once its batch has been computed.
  std::shared_ptr<const Survey> read() { return std::make_shared<Survey>(at(read_++)); }

 private:
  Survey& at(std::uint64_t number) const { return surveys_.data()[number % surveys_.size()]; }

  PinnedBuffer<Survey> surveys_;
  std::uint64_t reserved_ = 0;
  std::uint64_t read_ = 0;
};

}  // namespace ocelli::cuda
