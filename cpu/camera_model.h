#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "cpu/background.h"
#include "vision/areas.h"
#include "vision/filter_kernel.h"

namespace ocelli::cpu {

// A camera's frames may be in two batches at once; turns keep them in order. The submitting thread calls
// next_turn(), and a worker calls the rest between wait_for_turn() and end_turn().
class CameraModel final : public Model {
 public:
  explicit CameraModel(const ModelShape& shape);
  static std::size_t bytes(const ModelShape& shape);

  std::uint32_t next_turn() { return turns_given_++; }
  void wait_for_turn(std::uint32_t turn) const;
  void end_turn();

  Background& background() { return *background_; }
  IgnoredPixels& ignored() { return ignored_; }
  // Derived again only when the settings have changed.
  const FilterKernel& kernel(const FilterSettings& settings);

 private:
  std::uint32_t turns_given_ = 0;
  std::atomic<std::uint32_t> turn_ = 0;
  std::unique_ptr<Background> background_;
  IgnoredPixels ignored_;
  FilterSettings filter_;
  FilterKernel kernel_ = filter_kernel(filter_);
};

}  // namespace ocelli::cpu
