#include "service/outputs/sinks/mqtt_images.h"

#include <algorithm>

#include "service/model/names.h"
#include "service/outputs/camera_reader.h"
#include "service/outputs/evidence/catalog.h"

namespace ocelli {
namespace {

constexpr std::chrono::minutes patience(1);  // a picture that is not stored by then is lost

std::string privacy_of(const v1::Camera& camera) {
  v1::Analysis areas;
  *areas.mutable_privacy() = camera.analysis().privacy();
  return areas.SerializeAsString();
}

}  // namespace

bool MqttImages::stored(EvidenceKey key) const {
  return context_.evidence.store().size({key, EvidenceFormat::jpeg}).has_value();
}

void MqttImages::expect(const Notice& notice) {
  if (!awaits(notice.event, v1::Evidence::PICTURE)) return;
  waiting_.push_back({notice.camera, notice.key, Instant::clock::now()});
  if (waiting_.size() > most_waiting) waiting_.pop_front();
}

std::optional<MqttImages::Image> MqttImages::take() {
  while (!waiting_.empty() && Instant::clock::now() - waiting_.front().since > patience) waiting_.pop_front();
  for (;;) {
    const auto ready = std::ranges::find_if(waiting_, [&](const Waiting& each) { return stored(each.key); });
    if (ready == waiting_.end()) return std::nullopt;
    Image image{ready->camera, ready->key};
    waiting_.erase(ready);
    if (shown_.contains(image.camera) && image.key <= shown_.at(image.camera).newest) continue;
    try {
      // The areas first, so that one which is drawn meanwhile counts as new.
      const std::string privacy = privacy_of(context_.cameras.camera(image.camera));
      image.jpeg = context_.picture(event_id(image.key.sequence));
      shown_[image.camera] = {privacy, image.key};
      return image;
    } catch (const Error&) {
      continue;  // its camera has gone, or it is withheld or deleted
    }
  }
}

void MqttImages::published(const Image& image) {
  shown_[image.camera].retained = true;
}

void MqttImages::keep_only(const std::function<bool(const std::string& camera)>& wanted) {
  std::erase_if(shown_, [&](const auto& entry) { return !wanted(entry.first); });
}

MqttImages::Retained MqttImages::review(const v1::Camera& camera) {
  Shown& shown = shown_[camera_id(camera.name())];
  const std::string privacy = privacy_of(camera);
  const bool redrawn = std::exchange(shown.privacy, privacy) != privacy;
  shown.retained = shown.retained && !redrawn && stored(shown.newest);
  if (shown.retained) return Retained::good;
  return redrawn && !privacy.empty() && !context_.fleet.worker.empty() ? Retained::suspect : Retained::none;
}

}  // namespace ocelli
