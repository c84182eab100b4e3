#include <algorithm>
#include <condition_variable>
#include <deque>
#include <set>
#include <thread>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/capture/connection.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t reorder_depth = 16;    // the most that H.264 and H.265 allow
constexpr MediaTime longest_pause = 2s;      // a longer gap in a file is a jump of its clock
constexpr MediaTime lone_frame_time = 40ms;  // for a file of one frame

// A file's access units without end, each pass dated after the one before.
class ClipLoop {
 public:
  explicit ClipLoop(std::filesystem::path path) : path_(std::move(path)) {}

  AccessUnit next() {
    std::optional<AccessUnit> unit = reader_ ? reader_->next() : std::nullopt;
    if (!unit) unit = start_pass();
    unit->time += shift_;
    latest_ = std::max(latest_, unit->time);
    ++units_;
    if (!format_ || *format_ != *unit->format) format_ = unit->format;
    unit->format = format_;
    return std::move(*unit);
  }

 private:
  AccessUnit start_pass() {
    if (units_ > 0) start_ = latest_ + (units_ > 1 ? (latest_ - start_) / (units_ - 1) : lone_frame_time);
    units_ = 0;
    AccessUnit first = reader_.emplace(path_).next().value();
    shift_ = start_ - first.time;
    return first;
  }

  const std::filesystem::path path_;
  std::optional<ClipReader> reader_;
  std::shared_ptr<const StreamFormat> format_;
  std::int64_t units_ = 0;  // of this pass
  MediaTime start_{};
  MediaTime shift_{};
  MediaTime latest_{};
};

class FileConnection final : public Connection {
 public:
  FileConnection(const std::filesystem::path& path, ConnectionListener& listener)
      : listener_(listener), clip_(path), thread_([this](const std::stop_token& stop) { run(stop); }) {}

 private:
  void run(const std::stop_token& stop) {
    try {
      play(stop);
    } catch (const Error& error) {
      listener_.on_failure({CameraState::offline, error.what()});
    }
  }

  // Access units leave in decoding order, at the instants at which pictures are displayed.
  void play(const std::stop_token& stop) {
    std::deque<AccessUnit> ahead;
    std::multiset<MediaTime> instants;
    MediaTime previous{};
    Instant due;
    while (!stop.stop_requested()) {
      while (ahead.size() <= reorder_depth) instants.insert(ahead.emplace_back(clip_.next()).time);
      const MediaTime instant = instants.extract(instants.begin()).value();
      due += std::clamp(instant - previous, MediaTime{}, longest_pause);
      previous = instant;
      // At the start, or after a suspension, there is nothing to catch up with.
      if (const Instant now = std::chrono::steady_clock::now(); now - due > longest_pause) due = now;

      std::unique_lock lock(mutex_);
      sleep_.wait_until(lock, stop, due, [] { return false; });
      ahead.front().arrival = std::chrono::steady_clock::now();
      listener_.on_access_unit(std::move(ahead.front()), false);
      ahead.pop_front();
    }
  }

  ConnectionListener& listener_;
  ClipLoop clip_;
  std::mutex mutex_;  // only for sleeping
  std::condition_variable_any sleep_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Connection> connect_file(const Source& source, ConnectionListener& listener) {
  return std::make_unique<FileConnection>(source_path(source.uri), listener);
}

}  // namespace ocelli
