#include "pipeline/media/video_writer.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <utility>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/encoding_stage.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::chrono::milliseconds smallest_step{1};  // Matroska's unit of time

const char* muxer_for(const std::filesystem::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  if (extension == ".mp4") return "mp4mux";
  if (extension == ".mov") return "qtmux";
  if (extension == ".mkv") return "matroskamux";
  if (extension == ".avi") return "avimux";
  return extension == ".ts" ? "mpegtsmux" : nullptr;
}

}  // namespace

class VideoWriter::Impl {
 public:
  Impl(std::filesystem::path path, const EncoderOptions& options)
      : path_(std::move(path)), stage_(graph_, options) {
    GstElement* file = graph_.add("filesink");
    g_object_set(file, "location", path_.c_str(), "async", FALSE, nullptr);
    gst::link(add_muxer(options.profile.codec), file);
    if (!std::ofstream(path_)) fail(ErrorCode::invalid_argument, std::generic_category().message(errno));
    check(graph_.start());
  }
  ~Impl() { complete(); }

  void write(FrameView frame, MediaTime time) {
    if (!origin_) origin_ = time;
    const MediaTime position = std::max(time - *origin_, earliest_);
    earliest_ = position + smallest_step;
    check(stage_.push(frame, position));
    open_ = true;
  }

  void finish() {
    complete();
    check(!graph_.fault());
  }

 private:
  GstElement* add_muxer(Codec codec) {
    const char* name = muxer_for(path_);
    if (!name) fail(ErrorCode::invalid_argument, "its name must end in .mp4, .mov, .mkv, .avi or .ts");
    GstElement* muxer = graph_.add(name);
    // Of MP4 and QuickTime, whose default suits only a steady rate.
    gst_util_set_object_arg(G_OBJECT(muxer), "trak-timescale", "90000");
    GstElement* last = stage_.encoder();
    if (const char* parser = traits_of(codec)->parser.name) {
      last = graph_.add(parser);
      gst::link(stage_.encoder(), last);
    }
    if (!gst_element_link(last, muxer)) {
      fail(ErrorCode::unsupported, fmt::format("this kind of file cannot hold {}", to_string(codec)));
    }
    return muxer;
  }

  void complete() {
    if (std::exchange(open_, false) && !graph_.fault()) {
      stage_.end();
      graph_.wait_for_end();
    }
    graph_.stop();
  }

  void check(bool succeeded) {
    if (succeeded) return;
    open_ = false;
    const auto fault = graph_.fault();
    fail(ErrorCode::unavailable, fault ? fault->message : "the encoder refused a frame");
  }

  [[noreturn]] void fail(ErrorCode code, std::string_view cause) const {
    throw Error(code, fmt::format("cannot write {}: {}", path_.string(), cause));
  }

  const std::filesystem::path path_;
  gst::Graph graph_;
  gst::EncodingStage stage_;
  std::optional<MediaTime> origin_;
  MediaTime earliest_{};
  bool open_ = false;  // frames have been written, and the file's end has not
};

VideoWriter::VideoWriter(const std::filesystem::path& path, const EncoderOptions& options)
    : impl_(std::make_unique<Impl>(path, options)) {}
VideoWriter::~VideoWriter() = default;

void VideoWriter::write(FrameView frame, MediaTime time) {
  impl_->write(frame, time);
}

void VideoWriter::finish() {
  impl_->finish();
}

}  // namespace ocelli
