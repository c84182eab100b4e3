#include "pipeline/media/mp4_head.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "pipeline/media/codec_traits.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;
using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 90'000>>;

constexpr MediaTime lone_frame_time = 40ms;
constexpr std::size_t samples_per_chunk = 25;
constexpr std::uint64_t version_1 = 1 << 24;  // has times of 64 bits, which a day of ticks needs
constexpr std::uint64_t fixed_one = 1 << 16;
constexpr auto extra_type = "uuid\x6f\x63\x65\x6c\x6c\x69\x4d\x2b\x9a\x41\x5e\x07\xc3\x18\xd2\x76"sv;

std::int64_t ticks(MediaTime time) {
  return std::chrono::round<Ticks>(time).count();
}

template <int Bytes, typename... Numbers>
std::string big_endian(Numbers... numbers) {
  std::string bytes;
  for (const std::uint64_t number : {static_cast<std::uint64_t>(numbers)...}) {
    for (int byte = Bytes - 1; byte >= 0; --byte) bytes.push_back(static_cast<char>(number >> (8 * byte)));
  }
  return bytes;
}

std::string zeros(std::size_t count) {
  std::string bytes(count, '\0');
  return bytes;
}

std::string box(std::string_view type, std::initializer_list<std::string_view> parts) {
  std::size_t size = 4 + type.size();
  for (const std::string_view part : parts) size += part.size();
  std::string bytes = big_endian<4>(size).append(type);
  for (const std::string_view part : parts) bytes += part;
  return bytes;
}

// A box that holds a count and so many entries.
struct Table {
  void add(const std::string& entry) {
    entries += entry;
    ++count;
  }
  std::string as(std::string_view type) const { return box(type, {big_endian<4>(0, count), entries}); }

  std::string entries;
  std::size_t count = 0;
};

// Of pairs: how many samples in a row have a value, and that value.
template <typename ValueAt>
Table run_lengths(std::size_t samples, const ValueAt& value_at) {
  Table table;
  for (std::size_t first = 0, i = 1; i <= samples; ++i) {
    if (i < samples && value_at(i) == value_at(first)) continue;
    table.add(big_endian<4>(i - first, value_at(first)));
    first = i;
  }
  return table;
}

std::string visual_sample_entry(const SampleEntry& entry) {
  constexpr std::uint64_t dots_an_inch = 72 * fixed_one;
  constexpr int colour_bits = 24;
  const CodecTraits& codec = *traits_of(entry.codec);
  return box(codec.sample_entry,
             {zeros(6), big_endian<2>(1), zeros(16), big_endian<2>(entry.size.width, entry.size.height),
              big_endian<4>(dots_an_inch, dots_an_inch, 0), big_endian<2>(1), zeros(32),
              big_endian<2>(colour_bits, -1),
              entry.configuration.empty() ? "" : box(codec.configuration_box, {entry.configuration})});
}

}  // namespace

MediaTime Mp4Head::add(const SampleEntry& entry, std::span<const Sample> samples) {
  const auto number = static_cast<std::uint32_t>(std::ranges::find(entries_, entry) - entries_.begin());
  if (number == entries_.size()) entries_.push_back(entry);
  std::vector<StreamTimes> given;
  given.reserve(samples.size());
  for (const Sample& sample : samples) given.push_back(sample.times);
  const std::vector<SampleTimes> times = sample_times(given);
  const auto [first, last] = std::ranges::minmax(times, {}, &SampleTimes::presentation);
  const MediaTime start = std::max(decoded_until_, shown_until_ - first.presentation);
  if (rows_.empty()) first_shown_ = first.presentation;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::int64_t decoding = ticks(start + times[i].decoding);
    rows_.push_back({decoding, static_cast<std::uint32_t>(ticks(start + times[i].presentation) - decoding),
                     samples[i].bytes, number, samples[i].times.keyframe});
  }
  const MediaTime step = times.size() > 1 ? times.back().decoding / (std::ssize(times) - 1) : lone_frame_time;
  decoded_until_ = start + times.back().decoding + step;
  shown_until_ = start + last.presentation + step;
  return start + first.presentation - first_shown_;
}

std::string Mp4Head::sample_table(std::uint64_t first_offset) const {
  Table descriptions;
  for (const SampleEntry& entry : entries_) descriptions.add(visual_sample_entry(entry));
  Table keyframes;
  Table chunks;
  Table offsets;
  std::string sizes;
  std::uint64_t offset = first_offset;
  for (std::size_t first = 0, i = 0; i < rows_.size(); ++i) {
    const Row& row = rows_[i];
    if (i == first) offsets.add(big_endian<8>(offset));
    if (row.keyframe) keyframes.add(big_endian<4>(i + 1));
    sizes += big_endian<4>(row.bytes);
    offset += row.bytes;
    const std::size_t count = i + 1 - first;
    if (count < samples_per_chunk && i + 1 < rows_.size() && rows_[i + 1].entry == row.entry) continue;
    chunks.add(big_endian<4>(offsets.count, count, row.entry + 1));
    first = i + 1;
  }
  const Table durations = run_lengths(rows_.size(), [&](std::size_t i) {
    const std::int64_t next = i + 1 < rows_.size() ? rows_[i + 1].decoding : ticks(decoded_until_);
    return std::max<std::int64_t>(0, next - rows_[i].decoding);
  });
  const Table delays = run_lengths(rows_.size(), [&](std::size_t i) { return rows_[i].delay; });
  const bool reordered = delays.count > 1 || rows_.front().delay > 0;
  return box("stbl", {descriptions.as("stsd"), durations.as("stts"), reordered ? delays.as("ctts") : "",
                      keyframes.as("stss"), chunks.as("stsc"),
                      box("stsz", {big_endian<4>(0, 0, rows_.size()), sizes}), offsets.as("co64")});
}

std::string Mp4Head::movie(std::uint64_t first_offset) const {
  constexpr std::uint64_t enabled_and_in_movie = 3;
  constexpr std::uint64_t undetermined_language = 0x55C4;
  constexpr std::uint64_t in_this_file = 1;
  constexpr std::uint64_t full_volume = 0x100;
  const std::string identity = big_endian<4>(fixed_one, 0, 0, 0, fixed_one, 0, 0, 0, 1 << 30);
  const std::string timescale = big_endian<4>(Ticks::period::den);
  const std::string no_dates = zeros(16);
  const std::string duration = big_endian<8>(ticks(shown_until_ - first_shown_));
  const Size size =
      std::ranges::max(entries_, {}, [](const auto& entry) { return entry.size.pixels(); }).size;

  const std::string information = box(
      "minf", {box("vmhd", {big_endian<4>(1, 0, 0)}),
               box("dinf", {box("dref", {big_endian<4>(0, 1), box("url ", {big_endian<4>(in_this_file)})})}),
               sample_table(first_offset)});
  const std::string media = box(
      "mdia", {box("mdhd", {big_endian<4>(version_1), no_dates, timescale,
                            big_endian<8>(ticks(decoded_until_)), big_endian<2>(undetermined_language, 0)}),
               box("hdlr", {zeros(8), "vide", zeros(13)}), information});
  const std::string edits =
      box("edts", {box("elst", {big_endian<4>(version_1, 1), duration, big_endian<8>(ticks(first_shown_)),
                                big_endian<4>(fixed_one)})});
  const std::string track = box(
      "trak",
      {box("tkhd", {big_endian<4>(version_1 | enabled_and_in_movie), no_dates, big_endian<4>(1, 0), duration,
                    zeros(16), identity, big_endian<4>(size.width * fixed_one, size.height * fixed_one)}),
       edits, media});
  return box("moov",
             {box("mvhd", {big_endian<4>(version_1), no_dates, timescale, duration, big_endian<4>(fixed_one),
                           big_endian<2>(full_volume), zeros(10), identity, zeros(24), big_endian<4>(2)}),
              track});
}

std::string Mp4Head::bytes(std::string_view extra) const {
  constexpr std::size_t data_header_bytes = 16;
  const bool quicktime = traits_of(entries_.front().codec)->quicktime;
  std::string head = box("ftyp", {quicktime ? "qt  \0\0\0\0qt  qt  "sv : "mp42\0\0\0\0mp42isom"sv});
  if (!extra.empty()) head += box(extra_type, {extra});
  head += movie(head.size() + movie(0).size() + data_header_bytes);
  std::uint64_t data_bytes = data_header_bytes;
  for (const Row& row : rows_) data_bytes += row.bytes;
  return head + big_endian<4>(1) + "mdat" + big_endian<8>(data_bytes);
}

std::size_t Mp4Head::extra_bytes(std::string_view box_header) {
  if (box_header.size() != extra_header_bytes || !box_header.ends_with(extra_type)) return 0;
  std::size_t size = 0;
  for (const char byte : box_header.substr(0, 4)) size = size << 8 | static_cast<std::uint8_t>(byte);
  return std::max(size, extra_header_bytes) - extra_header_bytes;
}

}  // namespace ocelli
