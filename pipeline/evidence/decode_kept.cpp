#include "pipeline/evidence/decode_kept.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "pipeline/decode/software_decoder.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// Half a minute of video, and several seconds of a core.
constexpr std::size_t most_units = 750;

}  // namespace

void decode_kept(std::span<const KeptUnit> units, Instant from, Instant to,
                 const std::function<void(const DecodedPicture&, const KeptUnit&)>& offer) {
  const auto wanted = [&](const KeptUnit& kept) { return kept.taken >= from && kept.taken <= to; };
  units = units.subspan(keyframe_for(units, from));
  while (!units.empty() && !wanted(units.back())) units = units.first(units.size() - 1);
  if (units.size() > most_units) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("its keyframes are over {} frames apart", most_units));
  }

  std::map<MediaTime, const KeptUnit*> awaited;
  const auto hand_over = [&](const DecodedPicture& picture) {
    if (const auto found = awaited.extract(picture.time())) offer(picture, *found.mapped());
  };
  std::unique_ptr<Decoder> decoder;
  int unready = 0;  // access units until the pictures are whole
  bool first_group = false;
  const auto finish = [&] {
    if (const auto ending = std::move(decoder)) ending->flush(hand_over);
    awaited.clear();
  };
  for (const KeptUnit& kept : units) {
    const AccessUnit& unit = kept.unit;
    if (!kept.follows) finish();
    if (unit.keyframe) first_group = !decoder;
    if (!decoder && unit.keyframe) {
      decoder = open_software_decoder(*unit.format);
      unready = unit.recovery_frames;
    }
    const bool whole = unready-- <= 0;
    if (!decoder || (first_group && unit.leading) || (unit.disposable && !wanted(kept))) continue;
    if (whole && wanted(kept)) awaited[unit.time] = &kept;
    try {
      decoder->decode(unit, hand_over);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::damaged) throw;
      decoder = nullptr;
    }
  }
  finish();
}

}  // namespace ocelli
