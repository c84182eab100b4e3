#include "cpu/camera_model.h"

namespace ocelli::cpu {

CameraModel::CameraModel(const ModelShape& shape)
    : Model(shape),
      background_(shape.background == BackgroundModel::mog2 ? make_mog2() : make_adaptive(shape.analysis())) {
}

std::size_t CameraModel::bytes(const ModelShape& shape) {
  return (shape.background == BackgroundModel::mog2 ? mog2_bytes : adaptive_bytes)(shape.analysis());
}

void CameraModel::wait_for_turn(std::uint32_t turn) const {
  for (std::uint32_t current = turn_; current != turn; current = turn_) turn_.wait(current);
}

void CameraModel::end_turn() {
  ++turn_;
  turn_.notify_all();
}

const FilterKernel& CameraModel::kernel(const FilterSettings& settings) {
  if (settings != filter_) {
    kernel_ = filter_kernel(settings);
    filter_ = settings;
  }
  return kernel_;
}

}  // namespace ocelli::cpu
