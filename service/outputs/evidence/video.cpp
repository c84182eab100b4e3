#include "service/outputs/evidence/video.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/evidence/transcoder.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/media/mp4_head.h"
#include "service/model/convert.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// Two minutes of 1080p25, which take a core up to a minute.
constexpr std::int64_t most_encoded_pixels = std::int64_t{1920} * 1080 * 25 * 120;
constexpr std::size_t pictures_at_once = 100;

Codec codec_for(const Cut& cut, const VideoOptions& options) {
  if (options.h264) return Codec::h264;
  const auto worth = [](const Cut::Piece& piece) {
    const SampleEntry& entry = piece.segment().entry;
    return std::pair(!traits_of(entry.codec)->quicktime, entry.size.pixels());
  };
  return std::ranges::max_element(cut.pieces, {}, worth)->segment().entry.codec;
}

// A piece as the file holds it.
struct Samples {
  SampleEntry entry;
  std::vector<Mp4Head::Sample> table;
  ServedFile bytes;
};

Samples as_recorded(const EvidenceStore& store, std::span<const Cut::Picture> pictures) {
  Samples samples{pictures.front().source->segment.entry};
  const Cut::Source* source = nullptr;
  std::filesystem::path path;
  for (const Cut::Picture& picture : pictures) {
    if (std::exchange(source, picture.source) != picture.source) path = store.path_of(source->file);
    samples.table.push_back({picture.bytes, picture.times});
    samples.bytes.append(path, picture.offset, picture.bytes);
  }
  return samples;
}

// `next` gives the access units of one unbroken stream, and then nothing.
Samples encoded(const std::function<std::optional<KeptUnit>()>& next, Codec codec) {
  Samples samples;
  Transcoder transcoder(codec);
  std::vector<KeptUnit> units;
  for (bool last = false; !last;) {
    std::optional<KeptUnit> given = next();
    last = !given;
    if (given) units.push_back(std::move(*given));
    if (units.size() < pictures_at_once && !last) continue;
    for (const KeptUnit& kept : transcoder.convert(std::exchange(units, {}), {}, last)) {
      if (samples.table.empty()) samples.entry = sample_entry(kept.unit);
      std::string sample;
      append_sample(sample, kept.unit);
      const auto taken = std::chrono::floor<MediaTime>(kept.taken.time_since_epoch());
      samples.table.push_back(
          {static_cast<std::uint32_t>(sample.size()), {kept.unit.time, taken, kept.unit.keyframe}});
      samples.bytes.append(std::move(sample));
    }
  }
  return samples;
}

Samples encoded(const Samples& recorded, Codec codec) {
  AccessUnit latest;
  std::uint64_t offset = 0;
  auto sample = recorded.table.begin();
  const auto next = [&]() -> std::optional<KeptUnit> {
    if (sample == recorded.table.end()) return std::nullopt;
    const auto& [bytes, times] = *sample++;
    const bool reordered = latest.format && times.stream < latest.time;
    latest = unit_of_sample(recorded.bytes.read(std::exchange(offset, offset + bytes), bytes), recorded.entry,
                            latest.format);
    latest.time = times.stream;
    latest.keyframe = times.keyframe;
    latest.b_frame = reordered;
    return KeptUnit{.unit = latest, .taken = Instant(times.taken)};
  };
  return encoded(next, codec);
}

void require_short(std::int64_t pixels) {
  if (pixels <= most_encoded_pixels) return;
  throw Error(
      ErrorCode::resource_exhausted,
      "the video is too long to encode again: the limit is two minutes of 1080p at 25 frames a second");
}

Error undecodable() {
  return {ErrorCode::damaged, "the recorded video cannot be decoded"};
}

template <typename Message>
Message& set_times(Message& message, std::int64_t start_us, std::int64_t end_us) {
  *message.mutable_start_time() = to_message(from_us(start_us));
  *message.mutable_end_time() = to_message(from_us(end_us));
  return message;
}

}  // namespace

bool needs_encoding(const Cut& cut, const VideoOptions& options) {
  const Codec codec = codec_for(cut, options);
  return std::ranges::any_of(cut.pieces,
                             [&](const Cut::Piece& piece) { return piece.segment().entry.codec != codec; });
}

Video make_video(const EvidenceStore& store, const Cut& cut, const VideoOptions& options) {
  const Codec codec = codec_for(cut, options);
  const auto pixels_to_encode = [&](const Cut::Piece& piece) {
    const SampleEntry& entry = piece.segment().entry;
    return entry.codec == codec ? 0 : entry.size.pixels() * std::ssize(piece.pictures);
  };
  std::int64_t pixels = 0;
  for (const Cut::Piece& piece : cut.pieces) pixels += pixels_to_encode(piece);
  if (options.h264) require_short(pixels);

  Video video{.quicktime = traits_of(codec)->quicktime};
  std::vector<Cut::Gap> gaps = cut.gaps;
  Mp4Head head;
  ServedFile data;
  pixels = 0;
  for (const Cut::Piece& piece : cut.pieces) {
    std::size_t count = 0;
    for (std::uint64_t bytes = data.size(); count < piece.pictures.size(); ++count) {
      if ((bytes += piece.pictures[count].bytes) > options.max_bytes) break;
    }
    if (count == 0) break;
    Samples samples = as_recorded(store, std::span(piece.pictures).first(count));
    if (samples.entry.codec != codec) {
      pixels += pixels_to_encode(piece);
      samples = pixels <= most_encoded_pixels ? encoded(samples, codec) : Samples{};
    }
    if (samples.table.empty()) {
      gaps.push_back({piece.start_us(), piece.end_us(), "it is in another codec, and can be exported alone"});
      continue;
    }
    auto& span = set_times(*video.contents.add_kept(), piece.start_us(), piece.end_us());
    span.set_position_seconds(Seconds(head.add(samples.entry, samples.table)).count());
    span.set_stream(piece.segment().index.stream());
    data.append(std::move(samples.bytes));
    if (count < piece.pictures.size()) break;
  }
  if (video.contents.kept().empty()) throw undecodable();
  std::ranges::sort(gaps, {}, &Cut::Gap::start_us);
  for (const Cut::Gap& gap : gaps)
    set_times(*video.contents.add_gaps(), gap.start_us, gap.end_us).set_reason(gap.reason);
  video.file.append(head.bytes());
  video.file.append(std::move(data));
  return video;
}

Video h264_of_file(const std::filesystem::path& path) {
  ClipReader reader(path);
  std::int64_t pixels = 0;
  const auto next = [&]() -> std::optional<KeptUnit> {
    const std::optional<AccessUnit> unit = reader.next();
    if (!unit) return std::nullopt;
    require_short(pixels += unit->format->size.pixels());
    return KeptUnit{.unit = *unit, .taken = Instant(unit->time)};
  };
  Samples samples = encoded(next, Codec::h264);
  if (samples.table.empty()) throw undecodable();
  Mp4Head head;
  head.add(samples.entry, samples.table);
  Video video;
  video.file.append(head.bytes());
  video.file.append(std::move(samples.bytes));
  return video;
}

}  // namespace ocelli
