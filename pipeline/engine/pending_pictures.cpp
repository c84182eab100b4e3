#include "pipeline/engine/pending_pictures.h"

#include <algorithm>
#include <iterator>

namespace ocelli {
namespace {

// A decoder holds up to 16 pictures, and between two of those a run of disposable ones may be left out.
constexpr std::size_t most_pending = 128;

}  // namespace

void PendingPictures::add(const PendingPicture& picture, const Passed& passed) {
  pictures_.push_back(picture);
  pass_all_but(most_pending, passed);
}

std::optional<PendingPicture> PendingPictures::take(MediaTime time, const Passed& passed) {
  const auto own = std::ranges::find_if(
      pictures_, [&](const PendingPicture& each) { return !each.left_out && each.time == time; });
  if (own == pictures_.end()) return std::nullopt;
  const PendingPicture taken = *own;

  // Times may jump, so one that the decoder has is given up only if it is earlier in both orders. A
  // disposable picture is never shown after one that is decoded later.
  auto kept = pictures_.begin();
  for (auto each = pictures_.begin(); each != pictures_.end(); ++each) {
    if (each == own) continue;
    const bool decoded_before = each < own;
    const bool shown_before = each->time < time && each->connection == taken.connection;
    if (each->left_out ? decoded_before || shown_before : decoded_before && shown_before) {
      passed(*each);
    } else {
      *kept++ = *each;
    }
  }
  pictures_.erase(kept, pictures_.end());
  return taken;
}

void PendingPictures::pass_all_but(std::size_t latest, const Passed& passed) {
  if (pictures_.size() <= latest) return;
  const auto end = pictures_.end() - static_cast<std::ptrdiff_t>(latest);
  std::for_each(pictures_.begin(), end, passed);
  pictures_.erase(pictures_.begin(), end);
}

void PendingPictures::forget(MediaTime time) {
  if (!pictures_.empty() && pictures_.back().time == time) pictures_.pop_back();
}

std::vector<PendingPicture> PendingPictures::shown_before(MediaTime time) const {
  std::vector<PendingPicture> before;
  std::ranges::copy_if(pictures_, std::back_inserter(before),
                       [&](const PendingPicture& each) { return each.time < time; });
  std::ranges::sort(before, {}, &PendingPicture::time);
  return before;
}

std::optional<MediaTime> PendingPictures::latest_held() const {
  std::optional<MediaTime> latest;
  for (const PendingPicture& each : pictures_) {
    if (!each.left_out) latest = std::max(latest.value_or(each.time), each.time);
  }
  return latest;
}

}  // namespace ocelli
