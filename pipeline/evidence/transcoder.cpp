#include "pipeline/evidence/transcoder.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "pipeline/media/encoder.h"
#include "pipeline/scene/privacy.h"

namespace ocelli {
namespace {

StreamInfo profile_for(Codec codec, std::span<const KeptUnit> units) {
  constexpr double usual_fps = 25;
  const Seconds length = units.back().taken - units.front().taken;
  const double fps =
      length > Seconds(0.5) ? static_cast<double>(units.size() - 1) / length.count() : usual_fps;
  StreamInfo profile{.size = units.front().unit.format->size,
                     .fps = std::clamp(std::round(fps), 1.0, 120.0),
                     .codec = codec};
  // A quick encoder needs more bits than a camera's for the same picture.
  profile.bits_per_second = bit_rate(profile) * 3 / 2;
  return profile;
}

}  // namespace

std::vector<KeptUnit> Transcoder::convert(std::span<const KeptUnit> units, const AreasAt& areas_at,
                                          bool last) {
  if (!format_ && units.empty()) return {};
  if (!format_) {
    format_ = units.front().unit.format;
    profile_ = profile_for(codec_, units);
    const bool reorders = std::ranges::any_of(units, [](const KeptUnit& kept) { return kept.unit.b_frame; });
    decoder_.emplace(reorders ? Reordering::as_allowed : Reordering::as_seen);
  }
  Image image({format_->size});
  std::optional<PrivacyMask> mask;
  if (areas_at) mask.emplace(areas_at(format_->size), image.layout(), privacy_margin(format_->size));
  Encoder encoder({.profile = profile_,
                   .reorder_hint = true,
                   .rate_control = RateControl::quick,
                   .colorimetry = format_->colorimetry});

  std::vector<KeptUnit> converted;
  const KeptDecoder::Offer encode = [&](const DecodedPicture& picture, const KeptUnit& kept) {
    if (picture.layout() != image.layout()) return;
    picture.copy_to(image.view());
    if (mask) mask->blank(image.view(), format_->colorimetry);
    // The encoder gets even times, as the stream's may jump. It reorders nothing, so they are easily put
    // back.
    encoder.push(image.view(), std::chrono::round<MediaTime>(
                                   Seconds(static_cast<double>(converted.size()) / profile_.fps)));
    converted.push_back(
        {.unit = {.time = picture.time()}, .follows = !converted.empty(), .taken = kept.taken});
  };
  for (const KeptUnit& kept : units) decoder_.value().decode(kept, kept.taken >= from_, encode);
  if (last) decoder_.value().finish(encode);
  if (converted.empty()) return {};

  std::vector<AccessUnit> encoded = encoder.finish();
  converted.resize(std::min(converted.size(), encoded.size()));
  for (std::size_t i = 0; i < converted.size(); ++i) {
    encoded[i].time = converted[i].unit.time;
    converted[i].unit = std::move(encoded[i]);
  }
  return converted;
}

}  // namespace ocelli
