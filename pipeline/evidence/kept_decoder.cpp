#include "pipeline/evidence/kept_decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "vision/error.h"

namespace ocelli {
namespace {

// Half a minute of video, and several seconds of a core.
constexpr std::size_t most_units = 750;

}  // namespace

Decoder::PictureHandler KeptDecoder::handler_for(const Offer& offer) {
  return [this, &offer](const DecodedPicture& picture) {
    if (const auto found = awaited_.extract(picture.time())) offer(picture, found.mapped());
  };
}

void KeptDecoder::decode(const KeptUnit& kept, bool wanted, const Offer& offer) {
  const AccessUnit& unit = kept.unit;
  if (unit.keyframe) first_group_ = !decoder_;
  if (unit.keyframe && !decoder_) {
    decoder_ = open_software_decoder(*unit.format, reordering_);
    unready_ = unit.recovery_frames;
    awaited_.clear();
  }
  wanted = wanted && unready_ == 0;
  unready_ = std::max(0, unready_ - 1);
  if (!decoder_ || (first_group_ && unit.leading) || (unit.disposable && !wanted)) return;
  if (wanted) awaited_[unit.time] = kept;
  try {
    decoder_->decode(unit, handler_for(offer));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::damaged) throw;
    decoder_ = nullptr;
  }
}

void KeptDecoder::finish(const Offer& offer) {
  if (decoder_) std::exchange(decoder_, nullptr)->flush(handler_for(offer));
}

void decode_kept(std::span<const KeptUnit> units, Instant from, Instant to, const KeptDecoder::Offer& offer) {
  const auto wanted = [&](const KeptUnit& kept) { return kept.taken >= from && kept.taken <= to; };
  units = units.subspan(keyframe_for(units, from));
  while (!units.empty() && !wanted(units.back())) units = units.first(units.size() - 1);
  if (units.size() > most_units) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("its keyframes are over {} frames apart", most_units));
  }

  KeptDecoder decoder(Reordering::as_allowed);
  for (const KeptUnit& kept : units) {
    if (!kept.follows) decoder.finish(offer);
    decoder.decode(kept, wanted(kept), offer);
  }
  decoder.finish(offer);
}

}  // namespace ocelli
