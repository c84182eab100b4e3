#include "service/outputs/evidence/reader.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <future>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/evidence/framing.h"
#include "pipeline/scene/privacy.h"
#include "service/model/convert.h"
#include "service/model/event_kinds.h"

namespace ocelli {
namespace {

constexpr std::size_t most_remembered = 32;
constexpr std::uint64_t most_remembered_bytes = std::uint64_t{256} << 20;
constexpr int most_encodings = 3;  // of which all but one wait

std::string etag_of(std::string_view identity, const ServedFile& file) {
  return fmt::format("{:016x}-{:x}", std::hash<std::string_view>{}(identity), file.size());
}

std::string file_stem(const std::string& camera, UtcTime time) {
  return camera + absl::FormatTime("-%Y%m%dT%H%M%SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

// Its name is only the extension.
Download as_download(std::shared_ptr<const Video> video, std::string_view identity) {
  Download download{.mime_type = video->quicktime ? "video/quicktime" : "video/mp4",
                    .file_name = video->quicktime ? ".mov" : ".mp4",
                    .etag = etag_of(identity, video->file)};
  download.video = std::move(video);
  return download;
}

[[noreturn]] void refuse(const v1::Event& event, v1::Evidence::Kind kind, const v1::EvidenceStatus* status) {
  const char* const word = kind == v1::Evidence::CLIP ? "clip" : "picture";
  if (status && status->state() == v1::EvidenceStatus::WITHHELD)
    throw Error(ErrorCode::failed_precondition,
                fmt::format("the {} is withheld: {}", word, status->reason()));
  std::string why = fmt::format("camera {} kept none of it", event.camera());
  if (!kind_of(event.type()).evidence())
    why = "none is kept for the type " + v1::Event::Type_Name(event.type());
  if (status)
    why = status->state() == v1::EvidenceStatus::PENDING ? "it is not finished yet" : status->reason();
  throw Error(ErrorCode::not_found, fmt::format("event {} has no {}: {}", event.id(), word, why));
}

}  // namespace

Areas areas_for(std::span<const PastPrivacy> privacy, std::int64_t sequence) {
  Areas areas;
  for (const PastPrivacy& each : privacy) {
    if (sequence <= each.through) areas.MergeFrom(each.analysis.privacy());
  }
  return areas;
}

Download EvidenceReader::open(v1::Event event, v1::Evidence::Kind kind, std::span<const PastPrivacy> privacy,
                              const VideoOptions& options) {
  const EvidenceKey key = evidence_key(event);
  const Areas areas = areas_for(privacy, key.sequence);
  catalog_.describe(event, [&] { return areas; });
  const auto status = std::ranges::find(event.evidence_status(), kind, &v1::EvidenceStatus::kind);
  if (status == event.evidence_status().end()) refuse(event, kind, nullptr);
  if (status->state() != v1::EvidenceStatus::READY) refuse(event, kind, &*status);

  Download download;
  if (kind == v1::Evidence::PICTURE) {
    download = picture(event, areas);
  } else if (const auto clip = catalog_.note(key, EvidenceFormat::clip_note)) {
    download = video(
        event.camera(), segments_for(catalog_.store(), *clip), clip->start_us(), clip->end_us(),
        [&](const EvidenceFile&) { return areas; }, options);
  } else {
    download = whole_clip(key, options);
  }
  download.file_name = fmt::format("{}-{}{}", file_stem(event.camera(), to_time(event.time())), event.id(),
                                   download.file_name);
  return download;
}

Download EvidenceReader::picture(const v1::Event& event, const Areas& areas) const {
  auto bytes = catalog_.store().read({evidence_key(event), EvidenceFormat::jpeg});
  if (!bytes)
    throw Error(ErrorCode::not_found, fmt::format("the picture of event {} has been removed", event.id()));
  if (!areas.empty()) {
    v1::Analysis covering;
    *covering.mutable_privacy() = areas;
    AnalysisSettings settings;
    read_shapes(covering, settings);
    const auto note =
        catalog_.note(evidence_key(event), EvidenceFormat::picture_note).value_or(v1::EvidenceNote());
    std::vector<Framing> framings(1);
    for (const auto& framing : note.framings()) framings.push_back({framing.width(), framing.height()});
    bytes = blank_jpeg(*bytes, on_main(settings.privacy, framings));
  }
  const auto picture = std::make_shared<Video>();
  picture->file.append(*bytes);
  return {picture, "image/jpeg", ".jpg", etag_of(*bytes, picture->file)};
}

Download EvidenceReader::whole_clip(EvidenceKey key, const VideoOptions& options) {
  const EvidenceStore& store = catalog_.store();
  const auto whole = std::make_shared<Video>(Video{.quicktime = !store.size({key, EvidenceFormat::mp4})});
  const EvidenceFile file{key, whole->quicktime ? EvidenceFormat::quicktime : EvidenceFormat::mp4};
  const auto bytes = store.size(file);
  if (!bytes) throw Error(ErrorCode::not_found, "the clip has just been removed");
  const auto path = store.path_of(file);
  if (options.h264 && ClipReader(path).format().codec != Codec::h264) {
    const std::string name = file.name() + " as H.264";
    const auto known = recall(name);
    return as_download(known ? known : encode(name, [&] { return h264_of_file(path); }), name);
  }
  whole->file.append(path, 0, *bytes);
  return as_download(whole, file.name());
}

Download EvidenceReader::export_video(const std::string& camera, UtcTime from, UtcTime to,
                                      std::span<const PastPrivacy> privacy, const VideoOptions& options) {
  Download download = video(
      camera, segments_for(catalog_.store(), camera, to_us(from), to_us(to)), to_us(from), to_us(to),
      [&](const EvidenceFile& file) { return areas_for(privacy, file.key.sequence); }, options);
  download.file_name = file_stem(camera, from) + download.file_name;
  return download;
}

Download EvidenceReader::video(const std::string& camera, std::span<const EvidenceFile> segments,
                               std::int64_t from_us, std::int64_t to_us, const RequiredAreas& required,
                               const VideoOptions& options) {
  const EvidenceStore& store = catalog_.store();
  // All that its bytes depend on, so nothing that has been deleted or covered since is served from memory.
  std::string key = fmt::format("{} {} {} {}", from_us, to_us, options.h264, options.max_bytes);
  for (const EvidenceFile& file : segments) {
    key += file.name();
    for (const v1::Area& area : required(file))
      key += std::to_string(std::hash<std::string>{}(area.SerializeAsString()));
  }
  std::shared_ptr<const Video> video = recall(key);
  if (video) return as_download(video, key);

  cutting_.acquire();
  std::shared_ptr<const void> turn(this, [this](const void*) { cutting_.release(); });
  const Cut made = cut(store, segments, from_us, to_us, required);
  if (made.pieces.empty() && made.withheld) {
    throw Error(ErrorCode::failed_precondition,
                "the video is withheld: it shows a privacy area that was drawn after it was recorded");
  }
  if (made.pieces.empty())
    throw Error(ErrorCode::not_found, fmt::format("no video of camera {} was kept in that time", camera));
  if (needs_encoding(made, options)) {
    turn = nullptr;
    video = encode(key, [&] { return make_video(store, made, options); });
  } else {
    video = std::make_shared<Video>(make_video(store, made, options));
    remember(key, video);
  }
  return as_download(video, key);
}

// On a thread that gives way to the cameras.
std::shared_ptr<const Video> EvidenceReader::encode(const std::string& key,
                                                    const std::function<Video()>& make) {
  ++encodings_;
  const std::shared_ptr<const void> place(this, [this](const void*) { --encodings_; });
  if (encodings_ > most_encodings)
    throw Error(ErrorCode::resource_exhausted, "other clips are being encoded; try again shortly");
  const auto task = std::make_shared<std::packaged_task<std::shared_ptr<const Video>()>>([&] {
    // Someone ahead in the line may have asked for the same.
    if (auto video = recall(key)) return video;
    std::shared_ptr<const Video> video = std::make_shared<Video>(make());
    remember(key, video);
    return video;
  });
  auto result = task->get_future();
  encoder_.post([task] { (*task)(); });
  return result.get();
}

std::shared_ptr<const Video> EvidenceReader::recall(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(recent_, [&](const auto& each) { return each.first == key; });
  if (found == recent_.end()) return nullptr;
  recent_.splice(recent_.begin(), recent_, found);
  return found->second;
}

void EvidenceReader::remember(const std::string& key, std::shared_ptr<const Video> video) {
  const std::lock_guard lock(mutex_);
  recent_.emplace_front(key, std::move(video));
  std::uint64_t bytes = 0;
  std::size_t count = 0;
  for (const auto& [its_key, each] : recent_) {
    bytes += its_key.size() + each->file.memory_bytes();
    if (count == most_remembered || (count > 0 && bytes > most_remembered_bytes)) break;
    ++count;
  }
  recent_.resize(count);
}

}  // namespace ocelli
