#include "pipeline/media/nal/refresh_trial.h"

#include <gst/video/video.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <numeric>
#include <utility>
#include <vector>

#include "pipeline/base/worker_pool.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/decoder_settings.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"
#include "pipeline/media/picture_limit.h"

namespace ocelli::nal {
namespace {

constexpr int most_live_trials = 4;
constexpr int longest_blank = 300;            // pictures
constexpr int most_pictures = 800;            // of a trial
constexpr std::size_t most_bytes = 64 << 20;  // likewise, which bounds what waits for the thread
constexpr std::size_t most_reordered = 16;    // pictures by which two decoders' output may be apart
constexpr int block_side = 16;
// Encoders let a little leak past the refresh, x265 most.
constexpr int tolerance = 3;            // of a block's mean
constexpr double agreeing_share = 0.9;  // of the blocks

using Blocks = std::vector<int>;  // the mean luma of each

std::atomic<int> live_trials = 0;

WorkerPool& trial_thread() {
  static auto* const pool = new WorkerPool("refresh-trials", 1);  // capture's threads may outlive main()
  return *pool;
}

Blocks blocks_of(const GstVideoFrame& frame) {
  const auto* luma = static_cast<const std::uint8_t*>(GST_VIDEO_FRAME_COMP_DATA(&frame, 0));
  const std::ptrdiff_t pitch = GST_VIDEO_FRAME_COMP_STRIDE(&frame, 0);
  const int depth = GST_VIDEO_FRAME_COMP_DEPTH(&frame, 0);
  const int columns = GST_VIDEO_FRAME_WIDTH(&frame) / block_side;
  const int rows = GST_VIDEO_FRAME_HEIGHT(&frame) / block_side;
  Blocks blocks(static_cast<std::size_t>(columns) * rows);
  for (int y = 0; y < rows * block_side; ++y) {
    const std::uint8_t* const row = luma + y * pitch;
    const auto* const deep_row = reinterpret_cast<const std::uint16_t*>(row);
    for (int column = 0, x = 0; column < columns; ++column, x += block_side) {
      blocks[y / block_side * columns + column] +=
          depth > 8 ? std::accumulate(deep_row + x, deep_row + x + block_side, 0)
                    : std::accumulate(row + x, row + x + block_side, 0);
    }
  }
  for (int& block : blocks) block /= block_side * block_side << (depth - 8);
  return blocks;
}

double share_alike(const Blocks& one, const Blocks& other) {
  if (one.empty() || one.size() != other.size()) return 0;
  const int alike = std::inner_product(one.begin(), one.end(), other.begin(), 0, std::plus{},
                                       [](int a, int b) { return std::abs(a - b) <= tolerance ? 1 : 0; });
  return alike / static_cast<double>(one.size());
}

// Decodes from wherever it is started, and keeps the latest pictures' blocks.
class Viewer {
 public:
  explicit Viewer(const StreamFormat& format)
      : element_(graph_.add(traits_of(format.codec)->decoder.name)), inlet_(element_) {
    require_supported_size(format.size);
    gst::decode_on_callers_thread(element_);
    const gst::Owner<GstCaps> caps(gst_caps_from_string(format.description.c_str()));
    if (!outlet_.attach(gst::source_pad(element_).get()) || !graph_.start() || !caps ||
        !inlet_.set_caps(caps.get())) {
      graph_.stop();
      throw Error(ErrorCode::unsupported, "the software decoder does not start");
    }
  }
  ~Viewer() { graph_.stop(); }

  // What it cannot decode only leaves its picture as it was.
  void decode(const AccessUnit& unit) { inlet_.push(gst::buffer_of(unit)); }
  const std::deque<Blocks>& pictures() const { return pictures_; }
  // Its first picture shows what the decoder puts where it has nothing.
  bool mostly_drawn() const { return !blank_.empty() && share_alike(blank_, pictures_.back()) < 0.5; }

 private:
  GstFlowReturn look_at(const gst::Owner<GstBuffer>& buffer) {
    GstVideoFrame frame;
    if (!has_video_ || !gst_video_frame_map(&frame, &video_, buffer.get(), GST_MAP_READ)) return GST_FLOW_OK;
    if (pictures_.size() == most_reordered) pictures_.pop_front();
    pictures_.push_back(blocks_of(frame));
    gst_video_frame_unmap(&frame);
    if (blank_.empty()) {
      blank_ = pictures_.back();
      std::ranges::sort(blank_);
      if (!blank_.empty()) std::ranges::fill(blank_, int{blank_[blank_.size() / 2]});
    }
    return GST_FLOW_OK;
  }

  gst::Graph graph_;
  GstElement* const element_;
  gst::Inlet inlet_;
  gst::Outlet outlet_{"video/x-raw",
                      {[this](GstCaps* caps) { has_video_ = gst_video_info_from_caps(&video_, caps); },
                       [this](const gst::Owner<GstBuffer>& buffer) { return look_at(buffer); }},
                      gst::Outlet::Strides::any};
  GstVideoInfo video_{};
  bool has_video_ = false;
  std::deque<Blocks> pictures_;
  Blocks blank_;
};

}  // namespace

// One thread decodes, and any may read or set the result.
class RefreshTrial::Decoders {
 public:
  static constexpr int unknown = -1;
  std::atomic<int> result = unknown;

  void add(const AccessUnit& unit, int number, bool last) {
    if (result != unknown) return;
    try {
      if (!unit.disposable && agree_after(unit, number)) result = number - second_from_ + 1;
    } catch (const std::exception&) {
      last = true;
    }
    if (result == unknown && (last || (!second_ && number >= longest_blank))) result = 0;
  }

 private:
  bool agree_after(const AccessUnit& unit, int number) {
    if (!first_) first_.emplace(*unit.format);
    if (!second_ && first_->mostly_drawn()) {
      second_.emplace(*unit.format);
      second_from_ = number;
    }
    first_->decode(unit);
    if (!second_) return false;
    second_->decode(unit);
    return second_->mostly_drawn() && std::ranges::any_of(first_->pictures(), [&](const Blocks& picture) {
             return share_alike(picture, second_->pictures().back()) >= agreeing_share;
           });
  }

  std::optional<Viewer> first_;
  std::optional<Viewer> second_;
  int second_from_ = 0;
};

std::unique_ptr<RefreshTrial> RefreshTrial::begin(Pace pace) {
  if (pace == Pace::live && live_trials++ >= most_live_trials) {
    --live_trials;
    return nullptr;
  }
  return std::unique_ptr<RefreshTrial>(new RefreshTrial(pace));
}

RefreshTrial::RefreshTrial(Pace pace) : pace_(pace), decoders_(std::make_shared<Decoders>()) {}

RefreshTrial::~RefreshTrial() {
  if (pace_ == Pace::waiting) return;
  decoders_->result = 0;
  trial_thread().post([closing = std::move(decoders_)] { --live_trials; });
}

void RefreshTrial::add(AccessUnit unit) {
  if (ended_) return;
  bytes_ += unit.bytes.size();
  ended_ = ++pictures_ == most_pictures || bytes_ > most_bytes;
  if (pace_ == Pace::waiting) return decoders_->add(unit, pictures_, ended_);
  trial_thread().post([decoders = decoders_, unit = std::move(unit), number = pictures_, last = ended_] {
    decoders->add(unit, number, last);
  });
}

std::optional<int> RefreshTrial::result() const {
  const int result = decoders_->result;
  return result == Decoders::unknown ? std::nullopt : std::optional(result);
}

}  // namespace ocelli::nal
