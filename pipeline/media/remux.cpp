#include "pipeline/media/remux.h"

#include <algorithm>
#include <set>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr MediaTime smallest_step = 1ms;
constexpr MediaTime longest_step = 10s;  // beyond the time between two arrivals; more is a jump
constexpr MediaTime lone_frame_time = 40ms;

// In an open group of pictures, those shown before the keyframe refer to the group before it.
void drop_leading_pictures(std::vector<AccessUnit>& units) {
  const MediaTime start = units.front().time;
  const auto trailing = std::find_if(units.begin() + 1, units.end(), [&](const AccessUnit& unit) {
    return unit.keyframe || unit.time > start;
  });
  units.erase(units.begin() + 1, trailing);
}

// Returns the first of the elements.
GstElement* add_muxer(gst::Graph& graph, const CodecTraits& codec, const std::filesystem::path& path) {
  GstElement* muxer = graph.add(codec.quicktime ? "qtmux" : "mp4mux");
  g_object_set(muxer, "trak-timescale", 90000U, nullptr);  // the default suits only a steady rate
  GstElement* file = graph.add("filesink");
  g_object_set(file, "location", path.c_str(), "async", FALSE, "sync", FALSE, nullptr);
  gst::link(muxer, file);
  GstElement* first = graph.add(codec.parser.name ? codec.parser.name : "identity");
  if (!gst_element_link_pads(first, "src", muxer, "video_%u")) {
    throw Error(ErrorCode::unsupported, "GStreamer's MP4 muxer does not take this stream");
  }
  return first;
}

}  // namespace

std::vector<SampleTimes> sample_times(std::span<const AccessUnit> units) {
  std::vector<SampleTimes> times;
  std::set<MediaTime> instants;
  MediaTime shift = units.empty() ? MediaTime{} : -units.front().time;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (i > 0) {
      const MediaTime latest = *instants.rbegin();
      const MediaTime step = units[i].time + shift - latest;
      const auto waited = std::chrono::round<MediaTime>(units[i].arrival - units[i - 1].arrival);
      // A keyframe is shown after all that came before it.
      const bool back = step < -std::min(longest_step, latest) || (units[i].keyframe && step <= 0s);
      if (back || step > waited + longest_step) shift += std::max(waited, smallest_step) - step;
    }
    MediaTime instant = units[i].time + shift;
    while (!instants.insert(instant).second) instant += smallest_step;
    times.push_back({.presentation = instant});
  }

  MediaTime reordering{};
  auto instant = instants.begin();
  for (SampleTimes& sample : times) {
    sample.decoding = *instant++;
    reordering = std::max(reordering, sample.decoding - sample.presentation);
  }
  for (SampleTimes& sample : times) sample.presentation += reordering;
  return times;
}

void remux(std::vector<AccessUnit> units, const std::filesystem::path& path) {
  const auto format = units.at(0).format;
  const CodecTraits* codec = traits_of(format->codec);
  if (!codec) throw Error(ErrorCode::unsupported, "clips are cut only from " + codec_titles("and"));
  drop_leading_pictures(units);
  const auto times = sample_times(units);
  const MediaTime last_duration =
      times.size() > 1 ? times.back().decoding / (std::ssize(times) - 1) : lone_frame_time;

  gst::Graph graph;
  gst::Inlet inlet(add_muxer(graph, *codec, path));
  const gst::Owner<GstCaps> caps(gst_caps_from_string(format->description.c_str()));
  // The parsers make each picture's duration anew from the rate. Without one, the last picture would be cut
  // off.
  if (caps && format->declared_fps == 0) {
    gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, 1000,
                        static_cast<int>(std::clamp(last_duration, smallest_step, longest_step) / 1ms),
                        nullptr);
  }
  bool flowing = graph.start() && caps && inlet.set_caps(caps.get());
  for (std::size_t i = 0; flowing && i < units.size(); ++i) {
    auto buffer = gst::buffer_of(units[i]);
    GST_BUFFER_PTS(buffer.get()) = gst::clock_time(times[i].presentation);
    GST_BUFFER_DTS(buffer.get()) = gst::clock_time(times[i].decoding);
    GST_BUFFER_DURATION(buffer.get()) =
        gst::clock_time(i + 1 < times.size() ? times[i + 1].decoding - times[i].decoding : last_duration);
    flowing = inlet.push(std::move(buffer)) == GST_FLOW_OK;
  }
  if (flowing) {
    inlet.end();
    graph.wait_for_end();
  }
  graph.stop();
  if (const auto fault = graph.fault(); fault || !flowing) {
    throw Error(ErrorCode::unavailable, fault ? fault->message : "the muxer refused the stream");
  }
}

}  // namespace ocelli
