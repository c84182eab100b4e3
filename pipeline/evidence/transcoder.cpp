#include "pipeline/evidence/transcoder.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "pipeline/decode/software_decoder.h"
#include "pipeline/media/encoder.h"
#include "pipeline/scene/privacy.h"
#include "vision/error.h"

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

void Transcoder::decode(const KeptUnit& kept, const Decoder::PictureHandler& handler) {
  const AccessUnit& unit = kept.unit;
  if (unit.keyframe) first_group_ = !decoder_;
  if (!decoder_ && unit.keyframe) {
    decoder_ =
        open_software_decoder(*unit.format, profile_.b_frames ? Reordering::as_allowed : Reordering::as_seen);
    unready_ = unit.recovery_frames;
    awaited_.clear();
  }
  const bool wanted = unready_ == 0 && kept.taken >= from_;
  unready_ = std::max(0, unready_ - 1);
  if (!decoder_ || (first_group_ && unit.leading) || (unit.disposable && !wanted)) return;
  if (wanted) awaited_[unit.time] = kept.taken;
  try {
    decoder_->decode(unit, handler);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::damaged) throw;
    decoder_ = nullptr;
  }
}

std::vector<KeptUnit> Transcoder::convert(std::span<const KeptUnit> units, const AreasAt& areas_at,
                                          bool last) {
  if (!format_ && units.empty()) return {};
  if (!format_) {
    format_ = units.front().unit.format;
    profile_ = profile_for(codec_, units);
    profile_.b_frames = std::ranges::any_of(units, [](const KeptUnit& kept) { return kept.unit.b_frame; });
  }
  Image image({format_->size});
  std::optional<PrivacyMask> mask;
  if (areas_at) mask.emplace(areas_at(format_->size), image.layout(), privacy_margin(format_->size));
  Encoder encoder({.profile = profile_,
                   .reorder_hint = true,
                   .rate_control = RateControl::quick,
                   .colorimetry = format_->colorimetry});

  std::vector<KeptUnit> converted;
  const auto encode = [&](const DecodedPicture& picture) {
    const auto awaited = awaited_.extract(picture.time());
    if (!awaited || picture.layout() != image.layout()) return;
    picture.copy_to(image.view());
    if (mask) mask->blank(image.view(), format_->colorimetry);
    // The encoder gets even times, as the stream's may jump. It reorders nothing, so they are easily put
    // back.
    encoder.push(image.view(), std::chrono::round<MediaTime>(
                                   Seconds(static_cast<double>(converted.size()) / profile_.fps)));
    converted.push_back(
        {.unit = {.time = picture.time()}, .follows = !converted.empty(), .taken = awaited.mapped()});
  };
  for (const KeptUnit& kept : units) decode(kept, encode);
  if (last && decoder_) std::exchange(decoder_, nullptr)->flush(encode);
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
