#include "service/outputs/evidence/recorder.h"

#include <fstream>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/remux.h"
#include "pipeline/media/still_image.h"
#include "pipeline/scene/annotation.h"
#include "service/model/convert.h"
#include "service/model/event_kinds.h"
#include "service/model/evidence_policy.h"
#include "service/model/names.h"
#include "service/outputs/camera_reader.h"
#include "service/store/event_log.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto poll_interval = 50ms;
constexpr auto least_interval = 10ms;   // between reads of the log, also while they fail
constexpr auto round_interval = 1s;     // of clips; well within the margin of a camera's history
constexpr auto picture_patience = 10s;  // from the event; a later picture would show something else
constexpr auto clip_patience = 3s;      // past its end, for a stream that has stalled
constexpr int events_per_read = 256;
constexpr int max_held_pictures = 128;  // 3 MB each at 1080p
constexpr int max_held_clips = 2048;
constexpr std::size_t max_held_clip_bytes = std::size_t{1} << 30;
constexpr int picture_rank = 1;  // before clips, as they take more memory for their time

Instant now() {
  return std::chrono::steady_clock::now();
}

Instant later(Instant instant, Seconds by) {
  return instant + std::chrono::duration_cast<Instant::duration>(by);
}

std::string picture_of(FrameReport report) {
  Image picture = report.result.pictures->source;
  report.result.pictures.reset();  // or a mask that someone else asked for would be drawn too
  annotate(picture.view(), report);
  return encode_jpeg(picture.view());
}

void write_file(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!file.write(bytes.data(), std::ssize(bytes)).flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
}

}  // namespace

EvidenceKey evidence_key(const v1::Event& event) {
  return {event_sequence(event.id()), event.time().seconds() * 1'000'000 + event.time().nanos() / 1000};
}

EvidenceRecorder::EvidenceRecorder(CameraReader& cameras, EventLog& log, EvidenceStore& store)
    : cameras_(cameras), log_(log), store_(store), read_until_(log.newest()) {
  following_.emplace("events were not read for their evidence", least_interval,
                     [this](const std::stop_token&) { follow(); });
}

EvidenceRecorder::~EvidenceRecorder() {
  following_.reset();
  for (const OpenClip& clip : clips_) store(clip);
}

void EvidenceRecorder::follow() {
  pictures_.remove_if([this](AwaitedPicture& picture) { return settle(picture); });
  const bool round = now() >= next_round_;
  if (round) {
    next_round_ = now() + round_interval;
    clips_.remove_if([this](OpenClip& clip) { return advance(clip); });
  }
  if (log_.wait_after(read_until_, poll_interval) || round) read_events();
}

void EvidenceRecorder::read_events() {
  const auto page =
      log_.read({.types = types_with_evidence(), .after = read_until_, .limit = events_per_read});
  for (const auto& event : page.events) begin(event);
  if (page.oldest != pruned_before_ && !pruning_.exchange(true)) {
    pruned_before_ = page.oldest;
    workers_.post([this, oldest = page.oldest] {
      store_.forget_before(oldest);
      pruning_ = false;
    });
  }
  read_until_ = page.reached;
}

void EvidenceRecorder::begin(const v1::Event& event) {
  EvidencePolicy policy;
  try {
    policy = evidence_policy(cameras_.camera(event.camera()));
  } catch (const Error&) {
    return;  // the camera was removed, or the service is stopping
  }
  const EvidenceKey key = evidence_key(event);
  const Instant happened = later(now(), to_time(event.time()) - std::chrono::system_clock::now());
  if (policy.picture) await_picture(key, event.camera(), happened);
  if (!policy.clip) return;
  if (held_clips_ >= max_held_clips || held_clip_bytes_ >= max_held_clip_bytes) {
    return store_.lose(key, "too many clips are being recorded or wait for the disk");
  }
  try {
    Cut cut(cameras_.history(event.camera()), later(happened, -policy.pre_roll), happened,
            later(happened, policy.post_roll));
    if (cut.access_units().empty())
      return store_.lose(key, "the camera's packets of that time are not at hand");
    ++held_clips_;
    held_clip_bytes_ += cut.bytes();
    clips_.push_back({key, event.camera(), std::move(cut)});
  } catch (const Error& error) {
    store_.lose(key, error.what());
  }
}

void EvidenceRecorder::await_picture(EvidenceKey key, const std::string& camera, Instant happened) {
  const Instant deadline = happened + picture_patience;
  if (now() > deadline) return store_.lose(key, "the event was logged too late for a picture of it");
  if (held_pictures_ >= max_held_pictures) return store_.lose(key, "too many pictures wait for the disk");
  try {
    pictures_.push_back({key, cameras_.next_frame(camera, {.source = true}), deadline});
    ++held_pictures_;
  } catch (const Error& error) {
    store_.lose(key, error.what());
  }
}

// Whether it is no longer awaited.
bool EvidenceRecorder::settle(AwaitedPicture& picture) {
  if (picture.report.wait_for(0s) != std::future_status::ready) {
    if (now() < picture.deadline) return false;
    store_.lose(picture.key, "no frame followed the event in time");
    --held_pictures_;
    return true;
  }
  const auto keep = [this, key = picture.key, report = picture.report.share()] {
    try {
      const std::string jpeg = picture_of(report.get());
      store_.put(key, EvidenceFormat::jpeg, jpeg.size(), [&](const auto& path) { write_file(path, jpeg); });
    } catch (const std::exception& error) {
      store_.lose(key, error.what());
    }
    --held_pictures_;
  };
  workers_.post(keep, picture_rank);
  return true;
}

// Whether it has ended.
bool EvidenceRecorder::advance(OpenClip& clip) {
  const std::size_t before = clip.cut.bytes();
  try {
    clip.cut.extend(cameras_.history(clip.camera));
  } catch (const Error&) {
    clip.cut.extend({});  // the camera has gone, and its clip ends there
  }
  held_clip_bytes_ += clip.cut.bytes() - before;
  const bool open = !clip.cut.complete() && now() < clip.cut.end() + clip_patience &&
                    held_clip_bytes_ < max_held_clip_bytes;
  if (!open) store(clip);
  return !open;
}

void EvidenceRecorder::store(const OpenClip& clip) {
  workers_.post([this, key = clip.key, cut = clip.cut] {
    const CodecTraits* const codec = traits_of(cut.access_units().front().format->codec);
    if (codec == nullptr) {
      store_.lose(key, "clips are cut only from " + codec_titles("and"));
    } else {
      store_.put(key, codec->quicktime ? EvidenceFormat::quicktime : EvidenceFormat::mp4, cut.bytes(),
                 [&](const auto& path) { remux(cut.access_units(), path); });
    }
    held_clip_bytes_ -= cut.bytes();
    --held_clips_;
  });
}

}  // namespace ocelli
