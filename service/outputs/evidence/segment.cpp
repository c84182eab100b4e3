#include "service/outputs/evidence/segment.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/mp4_head.h"
#include "pipeline/media/picture_limit.h"
#include "service/model/convert.h"

namespace ocelli {
namespace {

constexpr std::size_t most_index_bytes = 16 << 20;

// So that no sum or difference of times overflows, even in nanoseconds.
bool plausible(std::int64_t microseconds) {
  return microseconds > -(std::int64_t{1} << 52) && microseconds < std::int64_t{1} << 52;
}

}  // namespace

SegmentBytes make_segment(v1::SegmentIndex& index, const SampleEntry& entry, std::span<const KeptUnit> units,
                          MediaTime to_utc) {
  index.set_codec(std::string(to_string(entry.codec)));
  *index.mutable_size() = to_message(entry.size);
  index.set_decoder_configuration(entry.configuration);
  SegmentBytes bytes;
  std::vector<Mp4Head::Sample> samples;
  for (const auto& [unit, number, follows, taken] : units) {
    const std::size_t before = bytes.samples.size();
    append_sample(bytes.samples, unit);
    const MediaTime utc = std::chrono::floor<MediaTime>(taken.time_since_epoch()) + to_utc;
    samples.push_back(
        {static_cast<std::uint32_t>(bytes.samples.size() - before), {unit.time, utc, unit.keyframe}});
    index.add_bytes(samples.back().bytes);
    index.add_keyframes(unit.keyframe);
    index.add_stream_us(unit.time.count());
    index.add_taken_us(utc.count());
  }
  if (index.keyframes(0)) index.set_keyframe_us(index.taken_us(0));
  const int recovery_frames = std::ranges::max(units, {}, [](const KeptUnit& kept) {
                                return kept.unit.recovery_frames;
                              }).unit.recovery_frames;
  if (recovery_frames > 0 && units.size() > 1) {
    const auto step =
        std::chrono::abs(samples.back().times.taken - samples.front().times.taken) / (std::ssize(units) - 1);
    index.set_recovery_us(recovery_frames * step.count());
  }
  Mp4Head head;
  head.add(entry, samples);
  bytes.head = head.bytes(index.SerializeAsString());
  return bytes;
}

std::optional<Segment> read_segment(std::istream& file, std::uint64_t file_bytes) {
  std::string bytes(Mp4Head::extra_header_bytes, '\0');
  if (!file.seekg(Mp4Head::extra_box_offset).read(bytes.data(), std::ssize(bytes))) return std::nullopt;
  const std::size_t size = Mp4Head::extra_bytes(bytes);
  if (size > std::min<std::uint64_t>(most_index_bytes, file_bytes)) return std::nullopt;
  bytes.resize(size);
  Segment segment;
  v1::SegmentIndex& index = segment.index;
  if (!file.read(bytes.data(), std::ssize(bytes)) || !index.ParseFromString(bytes)) return std::nullopt;

  const int count = index.bytes_size();
  const auto codec = codec_named(index.codec());
  const Size picture{index.size().width(), index.size().height()};
  const auto sample_bytes = std::accumulate(index.bytes().begin(), index.bytes().end(), std::uint64_t{0});
  if (count == 0 || index.keyframes_size() != count || index.stream_us_size() != count ||
      index.taken_us_size() != count || !codec || picture.width < 1 || picture.height < 1 ||
      size_fault(picture) || sample_bytes > file_bytes || !plausible(index.keyframe_us()) ||
      !plausible(index.part()) || index.recovery_us() < 0 || !plausible(index.recovery_us()) ||
      !std::ranges::all_of(index.stream_us(), plausible) ||
      !std::ranges::all_of(index.taken_us(), plausible)) {
    return std::nullopt;
  }
  segment.entry = {*codec, picture, index.decoder_configuration()};
  segment.samples_offset = file_bytes - sample_bytes;
  return segment;
}

}  // namespace ocelli
