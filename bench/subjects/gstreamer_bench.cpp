#include <fmt/core.h>

#include <atomic>
#include <deque>

#include "bench/harness/coded_clip.h"
#include "bench/subjects/subjects.h"
#include "cpu/share_out.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"
#include "vision/cpu_time.h"
#include "vision/host.h"

namespace ocelli::bench {
namespace {

struct Peer {
  const char* row = nullptr;
  std::string (*element)(Codec) = nullptr;
  const char* output = nullptr;  // caps
  int streams = 0;
};

// One decoder playing a clip in a loop, on the caller's thread. One thread at a time.
class Player {
 public:
  Player(const Clip& clip, const char* output)
      : clip_(clip),
        outlet_(output, {[](GstCaps*) {},
                         [this](gst::Owner<GstBuffer>) {
                           ++pictures_;
                           return GST_FLOW_OK;
                         }}) {}

  void attach(GstElement* decoder) {
    gst_util_set_object_arg(G_OBJECT(decoder), "max-threads", "1");  // FFmpeg's
    inlet_.emplace(decoder);
    if (!outlet_.attach(gst::source_pad(decoder).get())) {
      throw Error(ErrorCode::unsupported, "the decoder cannot leave its pictures in that memory");
    }
  }

  // Returns how many pictures came out: at least one.
  int next_picture() {
    const gst::Owner<GstCaps> caps(next_ == 0 ? gst_caps_from_string(clip_[0].format->description.c_str())
                                              : nullptr);
    if (caps && !inlet_->set_caps(caps.get())) throw Error(ErrorCode::unsupported, "it refuses the format");
    for (std::size_t tried = 0; pictures_ == 0; ++tried) {
      auto buffer = gst::buffer_of(clip_[next_ % clip_.size()]);
      GST_BUFFER_PTS(buffer.get()) = gst::clock_time(time_of(next_++));
      if (tried > clip_.size() || inlet_->push(std::move(buffer)) != GST_FLOW_OK) {
        throw Error(ErrorCode::damaged, "the clip gives no picture");
      }
    }
    return pictures_.exchange(0);
  }

 private:
  // They keep rising from loop to loop, or the decoder would warn of each picture.
  MediaTime time_of(std::size_t index) const {
    const auto played = static_cast<double>(index - index % clip_.size());
    return clip_[index % clip_.size()].time - clip_[0].time +
           std::chrono::round<MediaTime>(Seconds((played + static_cast<double>(clip_.size())) / camera_fps));
  }

  const Clip& clip_;
  std::atomic<int> pictures_ = 0;
  gst::Outlet outlet_;
  std::optional<gst::Inlet> inlet_;
  std::size_t next_ = 0;
};

Values rate(std::deque<Player>& players, Seconds duration) {
  const auto streams = static_cast<int>(players.size());
  std::atomic<int> pictures = 0;
  const Instant start = Instant::clock::now();
  const Seconds cpu = process_cpu_time();
  cpu::share_out(streams, streams, [&](int i) {
    do {
      pictures += players[i].next_picture();
    } while (Instant::clock::now() - start < duration);
  });
  const Seconds elapsed = Instant::clock::now() - start;
  const double seconds = elapsed.count() / pictures;
  return {{"seconds", seconds},
          {"cameras", 1 / (seconds * camera_fps)},
          {"streams", streams},
          {"cores", (process_cpu_time() - cpu) / elapsed}};
}

void measure(Session& session, const Peer& peer) {
  for (const ClipSource& source : clips_to_decode(session)) {
    session.cell({"decoding", peer.row, source.name, "copied"}, [&](Record& record) {
      gst::initialise();
      peer.element(Codec::h264);  // throws without the plugin, before a clip is encoded for nothing
      const Clip clip = source.load();
      const std::string element = peer.element(clip.front().format->codec);
      std::deque<Player> players;
      // One graph, whose decoders then share a CUDA context. After the players, so that it stops first.
      gst::Graph graph;
      for (int i = 0; i < peer.streams; ++i) {
        players.emplace_back(clip, peer.output).attach(graph.add(element.c_str()));
      }
      if (!graph.start()) throw Error(ErrorCode::unavailable, element + " does not start");
      rate(players, {});  // opens the decoders
      rate(players, session.options().cell / 2);
      record.values = rate(players, 4 * session.options().cell);
      record.note = fmt::format("{}; {}", describe(clip), element);
    });
  }
}

// Until GStreamer 1.24 the better decoders, which parse for themselves, had names of their own.
std::string nvcodec_element(Codec codec) {
  for (const char* suffix : {"sldec", "dec"}) {
    std::string name = fmt::format("nv{}{}", to_string(codec), suffix);
    if (gst::Owner<GstElementFactory>(gst_element_factory_find(name.c_str()))) return name;
  }
  throw Error(ErrorCode::unavailable,
              fmt::format("GStreamer's nvcodec has no {} decoder here", to_string(codec)));
}

}  // namespace

void measure_nvcodec(Session& session) {
  constexpr int streams = 32;  // over four for each engine of the largest GPU
  measure(session, {"nvcodec", nvcodec_element, "video/x-raw(memory:CUDAMemory)", streams});
}

void measure_libav(Session& session) {
  const auto element = [](Codec codec) { return fmt::format("avdec_{}", to_string(codec)); };
  measure(session, {"libav", element, "video/x-raw", host_threads()});
}

}  // namespace ocelli::bench
