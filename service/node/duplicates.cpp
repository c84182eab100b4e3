#include <algorithm>
#include <map>

#include "service/model/names.h"
#include "service/node/node.h"

namespace ocelli {
namespace {

std::shared_ptr<const Pictures> await_pictures(std::future<FrameReport>& future, Instant deadline) {
  if (!future.valid() || future.wait_until(deadline) != std::future_status::ready) return nullptr;
  try {
    return future.get().result.pictures;
  } catch (const Error&) {
    return nullptr;  // the camera stopped first
  }
}

// By camera id. A camera that is not streaming has no valid future. Asking all before waiting for any takes
// the pictures within one frame of each other.
std::map<std::string, std::future<FrameReport>> request_thumbnails(CameraReader& cameras) {
  std::map<std::string, std::future<FrameReport>> pending;
  for (const auto& camera : cameras.all_cameras()) {
    const auto id = camera_id(camera.name());
    try {
      pending[id] = cameras.next_frame(id, {.thumbnail = true});
    } catch (const Error&) {
      pending[id] = {};
    }
  }
  return pending;
}

}  // namespace

v1::FindDuplicateCamerasResponse Node::duplicates(double min_correlation) {
  constexpr std::size_t max_pairs = 10'000;
  const auto deadline = std::chrono::steady_clock::now() + picture_patience;
  v1::FindDuplicateCamerasResponse response;
  std::vector<std::string> ids;
  std::vector<std::uint8_t> thumbnails;
  for (auto& [id, future] : request_thumbnails(manager_)) {
    if (const auto pictures = await_pictures(future, deadline)) {
      const std::uint8_t* const pixels = pictures->thumbnail.view().data;
      thumbnails.insert(thumbnails.end(), pixels, pixels + thumbnail_layout.bytes());
      ids.push_back(id);
    } else {
      response.add_skipped_cameras(id);
    }
  }
  response.set_compared_cameras(static_cast<int>(ids.size()));
  if (ids.size() < 2) return response;

  auto pairs =
      devices_.front().device().analyzer().correlate(thumbnails, static_cast<float>(min_correlation));
  response.set_total_size(std::ssize(pairs));
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const auto& a, const auto& b) { return a.correlation > b.correlation; });
  pairs.resize(std::min(pairs.size(), max_pairs));
  for (const auto& pair : pairs) {
    auto& message = *response.add_pairs();
    message.set_first(ids.at(pair.first));
    message.set_second(ids.at(pair.second));
    message.set_correlation(pair.correlation);
  }
  return response;
}

}  // namespace ocelli
