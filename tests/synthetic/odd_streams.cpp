#include "tests/synthetic/odd_streams.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/access_unit_outlet.h"
#include "pipeline/media/gst/encoding_stage.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// x264 and x265 have these options alike, and the last mention of one counts.
void add_option(const gst::EncodingStage& stage, const char* option) {
  for (const GList* item = GST_BIN_CHILDREN(GST_ELEMENT_PARENT(stage.encoder())); item; item = item->next) {
    if (!g_object_class_find_property(G_OBJECT_GET_CLASS(item->data), "option-string")) continue;
    char* options = nullptr;
    g_object_get(item->data, "option-string", &options, nullptr);
    const std::string all = fmt::format("{}:{}", gst::Owner<char>(options).get(), option);
    g_object_set(item->data, "option-string", all.c_str(), nullptr);
  }
}

}  // namespace

std::vector<AccessUnit> encode_odd_stream(const SyntheticScene& scene, int frames, Codec codec,
                                          Oddity oddity) {
  EncoderOptions options = encoding_of(scene, codec);
  options.keyframe_interval = odd_keyframe_interval;
  options.b_frames = oddity == Oddity::open_gop ? 2 : 0;
  options.slices = oddity == Oddity::slices ? 3 : 1;

  std::vector<AccessUnit> units;
  gst::AccessUnitOutlet outlet({.on_access_unit = [&](AccessUnit unit, bool) {
    units.push_back(std::move(unit));
    return true;
  }});
  gst::Graph graph;  // after the outlet, so that it stops first
  gst::EncodingStage stage(graph, options);
  if (oddity == Oddity::open_gop) add_option(stage, "open-gop=1");
  if (oddity == Oddity::intra_refresh) add_option(stage, "intra-refresh=1:repeat-headers=1");
  outlet.attach(graph, gst::source_pad(stage.encoder()).get());
  bool flowing = graph.start();
  for (int i = 0; flowing && i < frames; ++i) flowing = stage.push(scene.frame(i).view(), scene.time(i));
  if (!flowing) throw Error(ErrorCode::unsupported, "cannot encode the stream");
  stage.end();
  return units;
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
