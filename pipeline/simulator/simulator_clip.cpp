#include "pipeline/simulator/simulator_clip.h"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/decode/software_decoder.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/media/video_writer.h"
#include "pipeline/simulator/timeline.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t max_clip_bytes = std::size_t{2} << 30;
constexpr int encoding_version = 1;  // raise it when the same clip and profile would be encoded differently

[[noreturn]] void refuse_size(const std::filesystem::path& path) {
  throw Error(ErrorCode::resource_exhausted,
              fmt::format("{} is too long to simulate: a clip is held in memory, up to {} GiB", path.string(),
                          max_clip_bytes >> 30));
}

std::vector<AccessUnit> read_all(const std::filesystem::path& path) {
  ClipReader reader(path);
  if (std::filesystem::file_size(path) > max_clip_bytes) refuse_size(path);
  std::vector<AccessUnit> units;
  while (auto unit = reader.next()) units.push_back(std::move(*unit));
  return units;
}

std::string cache_name(const std::filesystem::path& path, const std::string& recipe) {
  const std::unique_ptr<GChecksum, decltype(&g_checksum_free)> sum(g_checksum_new(G_CHECKSUM_SHA256),
                                                                   g_checksum_free);
  const auto add = [&](std::string_view bytes) {
    g_checksum_update(sum.get(), reinterpret_cast<const guchar*>(bytes.data()), std::ssize(bytes));
  };
  add(fmt::format("{} {}\n", encoding_version, recipe));
  std::ifstream file(path, std::ios::binary);
  std::string block(std::size_t{1} << 20, '\0');
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    add({block.data(), static_cast<std::size_t>(file.gcount())});
  }
  return fmt::format("{:.32}.mkv", g_checksum_get_string(sum.get()));
}

// A slower profile leaves pictures out. A faster one speeds the clip up: repeated pictures would cost a
// decoder almost nothing, and flatter any capacity measured with them.
void transcode(ClipReader& reader, const std::filesystem::path& to, const StreamInfo& profile,
               const std::function<void(double)>& on_progress) {
  VideoWriter writer(to, {.profile = profile, .reference_frames = std::max(profile.reference_frames, 1)});
  const Seconds step(1 / profile.fps);
  std::optional<MediaTime> first;
  int written = 0;
  Image image;
  const auto write = [&](const DecodedPicture& picture) {
    if (!first) first = picture.time();
    const Seconds offset = picture.time() - *first;
    if (offset < step * (written - 0.25)) return;
    if (image.layout() != picture.layout()) image = Image(picture.layout());
    picture.copy_to(image.view());
    writer.write(image.view(), std::chrono::round<MediaTime>(step * written++));
    if (on_progress) on_progress(reader.duration() ? std::clamp(offset / *reader.duration(), 0.0, 1.0) : 0);
  };
  const auto decoder = open_software_decoder(reader.format());
  while (const auto unit = reader.next()) decoder->decode(*unit, write);
  decoder->flush(write);
  writer.finish();
  if (on_progress) on_progress(1);
}

// Gone with its owner, unless it was renamed.
struct PartialFile {
  ~PartialFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
  std::filesystem::path path;
};

StreamInfo own_profile(const StreamFormat& format) {
  StreamInfo profile{format.size};
  if (format.declared_fps > 0) profile.fps = format.declared_fps;
  return profile;
}

}  // namespace

std::vector<AccessUnit> prepare_clip(const std::filesystem::path& path, const ClipPreparation& preparation) {
  ClipReader reader(path);
  const CodecTraits* codec = traits_of(reader.format().codec);
  if (!preparation.profile && codec && !codec->intra_only) return read_all(path);

  StreamInfo profile = preparation.profile.value_or(own_profile(reader.format()));
  profile.bits_per_second = bit_rate(profile);
  const double bytes_per_second = static_cast<double>(profile.bits_per_second) / 8;
  if (Seconds(reader.duration().value_or(MediaTime{})).count() * bytes_per_second > max_clip_bytes)
    refuse_size(path);

  const std::filesystem::path folder = preparation.cache.empty()
                                           ? std::filesystem::path(g_get_user_cache_dir()) / "ocelli/clips"
                                           : preparation.cache;
  const std::filesystem::path cached = folder / cache_name(path, to_string(profile));
  try {
    return read_all(cached);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::resource_exhausted) throw;  // whatever else is wrong, encoding mends it
  }

  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) {
    // Renamed once whole, so that simulators that start together never read each other's half.
    const PartialFile partial{folder / fmt::format("partial-{:08x}.mkv", g_random_int())};
    transcode(reader, partial.path, profile, preparation.on_progress);
    std::filesystem::rename(partial.path, cached, error);
  }
  if (error) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot write the cache {}: {}; set XDG_CACHE_HOME to move it", folder.string(),
                            error.message()));
  }
  return read_all(cached);
}

StreamInfo profile_of(const std::vector<AccessUnit>& units) {
  const double seconds = Seconds(Timeline(units).length()).count();
  double bits = 0;
  for (const AccessUnit& unit : units) bits += 8 * static_cast<double>(unit.bytes.size());
  const StreamFormat& format = *units.front().format;
  return {format.size, std::round(100 * static_cast<double>(units.size()) / seconds) / 100, format.codec,
          std::llround(bits / seconds / 1000) * 1000};
}

}  // namespace ocelli
