#include "service/outputs/sinks/known_labels.h"

#include <fstream>

#include "service/model/names.h"
#include "service/outputs/camera_reader.h"
#include "service/outputs/sinks/event_filter.h"
#include "service/store/draft_file.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr Seconds refresh_interval{2};

}  // namespace

KnownLabels::KnownLabels(const CameraReader& cameras, std::filesystem::path file)
    : cameras_(cameras), file_(std::move(file)) {
  v1::ListCamerasResponse saved;
  if (std::ifstream in(file_, std::ios::binary); in && saved.ParseFromIstream(&in)) {
    for (const v1::Camera& camera : saved.cameras()) known_[camera.name()] = camera;
  }
  refreshing_.emplace("the cameras' labels were not saved", refresh_interval, [this](const std::stop_token&) {
    refresh();
    save();
  });
}

bool KnownLabels::has(const std::string& camera, const WantedLabels& wanted) try {
  const v1::Camera present = cameras_.camera(camera);
  note(present);
  return has_labels(present, wanted);
} catch (const Error&) {
  const std::lock_guard lock(mutex_);
  const auto found = known_.find(camera_name(camera));
  return found != known_.end() && has_labels(found->second, wanted);
}

void KnownLabels::note(const v1::Camera& camera) {
  const std::lock_guard lock(mutex_);
  v1::Camera& known = known_[camera.name()];
  known.set_name(camera.name());
  if (known.labels_size() == camera.labels_size() &&
      has_labels(camera, WantedLabels(known.labels().begin(), known.labels().end()))) {
    return;
  }
  *known.mutable_labels() = camera.labels();
  changed_ = true;
}

void KnownLabels::refresh() try {
  std::set<std::string> present;
  for (const v1::Camera& camera : cameras_.all_cameras()) {
    note(camera);
    present.insert(camera.name());
  }
  const std::lock_guard lock(mutex_);
  for (auto each = known_.begin(); each != known_.end() && known_.size() > present.size() + most_departed;)
    each = present.contains(each->first) ? std::next(each) : known_.erase(each);
} catch (const Error&) {
  return;  // the service is stopping
}

void KnownLabels::save() {
  v1::ListCamerasResponse all;
  std::unique_lock lock(mutex_);
  if (!std::exchange(changed_, false)) return;
  for (const auto& [name, camera] : known_) *all.add_cameras() = camera;
  lock.unlock();
  try {
    DraftFile draft(file_);
    if (!(std::ofstream(draft.path(), std::ios::binary) << all.SerializeAsString() << std::flush))
      throw Error(ErrorCode::unavailable, "cannot write " + file_.string());
    draft.publish();
  } catch (const Error&) {
    lock.lock();
    changed_ = true;
    throw;
  }
}

}  // namespace ocelli
