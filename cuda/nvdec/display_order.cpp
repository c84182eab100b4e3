#include "cuda/nvdec/display_order.h"

#include <algorithm>

namespace ocelli::cuda {

void DisplayOrder::add(const PendingPicture& picture) {
  std::erase_if(held_, [&](const PendingPicture& held) { return held.index == picture.index; });
  if (guessing_ && !guessed_wrong_) return guess(picture);
  hold(picture);
}

// Order counts compare only as far back as the latest restart.
void DisplayOrder::hold(const PendingPicture& picture) {
  auto place = held_.end();
  while (!picture.restarts && place != held_.begin() && place[-1].order_count > picture.order_count) {
    if ((--place)->restarts) {
      place->restarts = false;
      held_.insert(place, picture)->restarts = true;
      return;
    }
  }
  held_.insert(place, picture);
}

void DisplayOrder::guess(const PendingPicture& picture) {
  const bool late = !picture.restarts && latest_ && picture.order_count <= *latest_;
  if (picture.b_frame) {
    guessed_wrong_ = late && step_ == usual_step;
    reorders_ = true;
    step_ = usual_step;
  }
  // Any other picture that seems late follows a reset of the counts, which the parser does not pass on.
  if (picture.restarts || late || !latest_) {
    if (!late || !picture.b_frame) release_all();
    due_.push_back(picture);
    if (!late || !picture.b_frame) latest_ = picture.order_count;
    return;
  }
  // Encoders fill the gap before a picture before they go on past it, so what is still missing was left out.
  if (!held_.empty() && picture.order_count > held_.back().order_count) {
    const std::int64_t step = std::int64_t{picture.order_count} - held_.back().order_count;
    if (!reorders_) step_ = std::max(step_, std::min(step, held_.back().order_count - *latest_));
    release_all();
  }
  hold(picture);
  while (!held_.empty() && held_.front().order_count - *latest_ <= step_) release_first();
}

void DisplayOrder::release(int index) {
  const auto picture = std::ranges::find(held_, index, &PendingPicture::index);
  if (picture == held_.end()) return;
  latest_ = picture->order_count;
  due_.push_back(*picture);
  held_.erase(picture);
}

bool DisplayOrder::release_first() {
  if (held_.empty()) return false;
  release(held_.front().index);
  return true;
}

void DisplayOrder::release_all() {
  while (release_first()) continue;
}

void DisplayOrder::clear() {
  held_.clear();
  due_.clear();
  latest_.reset();
}

bool DisplayOrder::holds(int surface) const {
  return std::ranges::find(held_, surface, &PendingPicture::surface) != held_.end();
}

}  // namespace ocelli::cuda
