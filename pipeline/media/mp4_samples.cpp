#include "pipeline/media/mp4_samples.h"

#include <fmt/core.h>

#include <vector>

#include "pipeline/media/bitstream.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"
#include "pipeline/media/nal/syntax.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t length_bytes = 4;

const CodecTraits& recordable(Codec codec) {
  const CodecTraits* const traits = traits_of(codec);
  if (!traits) throw Error(ErrorCode::unsupported, "clips are cut only from " + codec_titles("and"));
  return *traits;
}

// GStreamer's parser knows how to make it, and gives it in its caps.
std::string configuration_of(const CodecTraits& codec, const AccessUnit& keyframe) {
  std::string configuration;
  const auto read = [&](GstCaps* caps) {
    const GValue* const value = gst_structure_get_value(gst_caps_get_structure(caps, 0), "codec_data");
    if (!value) return;
    GstBuffer* const box = gst_value_get_buffer(value);
    configuration.resize(gst_buffer_get_size(box));
    gst_buffer_extract(box, 0, configuration.data(), configuration.size());
  };
  gst::initialise();
  gst::Outlet outlet(fmt::format("{},{}", codec.media_type, codec.packaged_form).c_str(),
                     {read, [](gst::Owner<GstBuffer>) { return GST_FLOW_OK; }});
  gst::Graph graph;
  GstElement* const parser = graph.add(codec.parser.name);
  gst::Inlet inlet(parser);
  const gst::Owner<GstCaps> caps(
      gst_caps_from_string(fmt::format("{},{}", codec.media_type, codec.parsed_form).c_str()));
  if (outlet.attach(gst::source_pad(parser).get()) && graph.start() && inlet.set_caps(caps.get())) {
    inlet.push(gst::buffer_of(keyframe));
    inlet.end();
  }
  graph.stop();
  if (configuration.empty()) throw Error(ErrorCode::damaged, "the stream's parameter sets cannot be read");
  return configuration;
}

}  // namespace

SampleEntry sample_entry(const AccessUnit& keyframe) {
  const CodecTraits& codec = recordable(keyframe.format->codec);
  return {codec.codec, keyframe.format->size, codec.nal_syntax ? configuration_of(codec, keyframe) : ""};
}

void append_sample(std::string& samples, const AccessUnit& unit) {
  const auto append = [&](nal::Bytes bytes) {
    samples.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  if (!recordable(unit.format->codec).nal_syntax) return append(unit.bytes);
  for (nal::Bytes rest = unit.bytes, each; !(each = nal::take_unit(rest)).empty();) {
    for (const int shift : {24, 16, 8, 0}) samples.push_back(static_cast<char>(each.size() >> shift));
    append(each);
  }
}

AccessUnit unit_of_sample(std::string_view sample, const SampleEntry& entry,
                          std::shared_ptr<const StreamFormat> format) {
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(sample.begin(), sample.end());
  const nal::Syntax* const syntax = recordable(entry.codec).nal_syntax;
  StreamFormat declared{.codec = entry.codec, .size = entry.size, .colorimetry = {.full_range = true}};
  for (std::span<std::uint8_t> rest = *bytes; syntax && !rest.empty();) {
    std::size_t length = 0;
    for (const std::uint8_t byte : rest.first(std::min(rest.size(), length_bytes)))
      length = length << 8 | byte;
    if (rest.size() <= length_bytes || length == 0 || length > rest.size() - length_bytes)
      throw Error(ErrorCode::damaged, "a recorded picture is damaged");
    std::ranges::copy(nal::start_code, rest.begin());
    const nal::Bytes unit = rest.subspan(length_bytes, length);
    if (!format && std::ssize(unit) > syntax->header_bytes() && syntax->kind(unit) == nal::Kind::sps) {
      if (const auto sps = syntax->read_sps(unit).sps) declared = sps->format;
    }
    rest = rest.subspan(length_bytes + length);
  }
  if (!format) {
    declared.description = description_of(declared);
    format = std::make_shared<StreamFormat>(std::move(declared));
  }
  return {.bytes = *bytes, .owner = bytes, .format = std::move(format)};
}

}  // namespace ocelli
