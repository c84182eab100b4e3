#include "pipeline/capture/clip_reader.h"

#include <fmt/core.h>

#include <atomic>
#include <deque>
#include <utility>

#include "pipeline/base/confined_file.h"
#include "pipeline/capture/container.h"
#include "pipeline/media/gst/access_unit_outlet.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t units_ahead = 8;
constexpr std::chrono::seconds patience{60};  // ends a demuxer that neither delivers nor fails

Error naming(const std::filesystem::path& path, const Error& error) {
  return {error.code(), fmt::format("cannot read {}: {}", path.lexically_normal().string(), error.what())};
}

bool is_video(GstPad* pad) {
  const gst::Owner<GstCaps> caps(gst_pad_query_caps(pad, nullptr));
  const std::string_view type = gst::media_type(caps.get());
  return type.starts_with("video/") || type.starts_with("image/");
}

}  // namespace

class ClipReader::Impl {
 public:
  Impl(std::filesystem::path path, Container container)
      : path_(std::move(path)),
        container_(std::move(container)),
        outlet_({[this](AccessUnit unit, bool) { return offer(std::move(unit)); }, [this] { end({}); }},
                container_.has_presentation_times ? gst::AccessUnitOutlet::Timing::presentation
                                                  : gst::AccessUnitOutlet::Timing::decoding),
        graph_([this](const gst::Fault& fault) {
          end(Error(ErrorCode::damaged, "it is damaged: " + fault.message));
        }) {}

  ~Impl() {
    end({});
    graph_.stop();
  }

  // Returns the format of the first access unit.
  StreamFormat open(const std::filesystem::path& readable) {
    GstElement* file = graph_.add("filesrc");
    g_object_set(file, "location", readable.c_str(), nullptr);
    GstElement* next = graph_.add(container_.demuxer ? container_.demuxer : "capsfilter");
    gst::link(file, next);
    if (container_.demuxer) {
      const auto added = +[](GstElement*, GstPad* pad, Impl* self) { self->take_if_first_video(pad); };
      const auto complete = +[](GstElement*, Impl* self) {
        if (!self->has_video_) self->end({});
      };
      g_signal_connect(next, "pad-added", G_CALLBACK(added), this);
      g_signal_connect(next, "no-more-pads", G_CALLBACK(complete), this);
    } else {
      gst_util_set_object_arg(G_OBJECT(next), "caps", container_.caps.c_str());
      take_if_first_video(gst::source_pad(next).get());
    }
    if (!graph_.start()) end(Error(ErrorCode::damaged, "it is damaged"));

    std::unique_lock lock(mutex_);
    if (!wait_for_unit(lock)) throw Error(ErrorCode::damaged, "it holds no video");
    return *queue_.front().format;
  }

  std::optional<MediaTime> duration() const { return outlet_.duration(); }

  std::optional<AccessUnit> next() try {
    std::unique_lock lock(mutex_);
    if (!wait_for_unit(lock)) return std::nullopt;
    AccessUnit unit = std::move(queue_.front());
    queue_.pop_front();
    changed_.notify_all();
    unit.arrival = std::chrono::steady_clock::now();
    return unit;
  } catch (const Error& error) {
    throw naming(path_, error);
  }

 private:
  // False at a good end.
  bool wait_for_unit(std::unique_lock<std::mutex>& lock) {
    if (!changed_.wait_for(lock, patience, [&] { return !queue_.empty() || ended_; })) {
      throw Error(ErrorCode::damaged, "reading it makes no progress");
    }
    if (!queue_.empty()) return true;
    if (container_.cut_short) {
      throw Error(ErrorCode::damaged, units_ == 0
                                          ? "the file is cut short"
                                          : fmt::format("the file is cut short after {} frames", units_));
    }
    if (failure_) throw Error(*failure_);
    return false;
  }

  void take_if_first_video(GstPad* pad) {
    if (!is_video(pad) || has_video_.exchange(true)) return;
    try {
      outlet_.attach(graph_, pad);
    } catch (const Error& error) {
      end(error);
    }
  }

  bool offer(AccessUnit unit) {
    std::unique_lock lock(mutex_);
    if (unit.bytes.empty()) return true;
    if (units_ == 0 && !unit.keyframe) return true;  // what it refers to is not in the file
    changed_.wait(lock, [&] { return queue_.size() < units_ahead || ended_; });
    if (ended_) return false;
    queue_.push_back(std::move(unit));
    ++units_;
    changed_.notify_all();
    return true;
  }

  void end(std::optional<Error> failure) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(ended_, true)) failure_ = std::move(failure);
    changed_.notify_all();
  }

  const std::filesystem::path path_;
  const Container container_;
  std::atomic<bool> has_video_ = false;

  std::mutex mutex_;  // between the reader and the demuxer's thread; taken last
  std::condition_variable changed_;
  std::deque<AccessUnit> queue_;
  std::int64_t units_ = 0;
  bool ended_ = false;
  std::optional<Error> failure_;

  gst::AccessUnitOutlet outlet_;
  gst::Graph graph_;
};

ClipReader::ClipReader(const std::filesystem::path& path) try {
  const ConfinedFile file(path);
  impl_ = std::make_unique<Impl>(path, inspect_container(file.path()));
  format_ = impl_->open(file.path());
  duration_ = impl_->duration();
} catch (const Error& error) {
  throw naming(path, error);
}

ClipReader::~ClipReader() = default;

std::optional<AccessUnit> ClipReader::next() {
  return impl_->next();
}

}  // namespace ocelli
