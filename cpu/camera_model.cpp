#include "cpu/camera_model.h"

namespace ocelli::cpu {
namespace {

std::unique_ptr<Background> make_background(const ModelShape& shape) {
  if (shape.background == BackgroundModel::mog2) return make_mog2();
  return (shape.background == BackgroundModel::robust ? make_robust : make_adaptive)(shape.analysis());
}

}  // namespace

CameraModel::CameraModel(const ModelShape& shape) : Model(shape), background_(make_background(shape)) {}

std::size_t CameraModel::bytes(const ModelShape& shape) {
  if (shape.background == BackgroundModel::mog2) return mog2_bytes(shape.analysis());
  return (shape.background == BackgroundModel::robust ? robust_bytes : adaptive_bytes)(shape.analysis());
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
