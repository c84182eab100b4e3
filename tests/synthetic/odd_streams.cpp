#include "tests/synthetic/odd_streams.h"

#include <algorithm>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/nal/access_unit_assembler.h"

namespace ocelli {

std::vector<AccessUnit> encode_odd_stream(const SyntheticScene& scene, int frames, Codec codec,
                                          Oddity oddity) {
  EncoderOptions options = encoding_of(scene, codec);
  options.keyframe_interval = odd_keyframe_interval;
  options.b_frames = oddity == Oddity::open_gop ? 2 : 0;
  options.slices = oddity == Oddity::slices ? 3 : 1;
  if (oddity == Oddity::open_gop) options.refresh = Refresh::open_gop;
  if (oddity == Oddity::intra_refresh) options.refresh = Refresh::gradual;
  return encode_scene(scene, frames, options);
}

std::vector<AccessUnit> joined_at(const std::vector<AccessUnit>& stream, std::size_t first,
                                  const std::vector<nal::Kind>& withheld) {
  const nal::Syntax& syntax = *traits_of(stream.at(0).format->codec)->nal_syntax;
  std::vector<AccessUnit> units;
  nal::AccessUnitAssembler assembler(syntax, [&](AccessUnit unit, bool) {
    if (unit.keyframe || !units.empty()) units.push_back(std::move(unit));
  });
  assembler.describe(stream.front().bytes);
  for (const AccessUnit& sent : std::span(stream).subspan(first)) {
    for (nal::Bytes rest = sent.bytes; !rest.empty();) {
      const nal::Bytes unit = nal::take_unit(rest);
      if (std::ranges::count(withheld, syntax.kind(unit)) == 0)
        assembler.add(unit, {sent.time, sent.arrival});
    }
  }
  assembler.flush();
  return units;
}

}  // namespace ocelli
