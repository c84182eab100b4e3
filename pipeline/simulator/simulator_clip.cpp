#include "pipeline/simulator/simulator_clip.h"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <utility>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/decode/software_decoder.h"
#include "pipeline/media/bitstream.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/media/video_writer.h"
#include "pipeline/simulator/loop_plan.h"
#include "pipeline/simulator/still_scene.h"
#include "pipeline/simulator/timeline.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t max_clip_bytes = std::size_t{2} << 30;
constexpr int encoding_version = 2;  // raise it when the same clip and profile would be encoded differently
constexpr int usual_b_frames = 2;    // in a row
constexpr double rate_tolerance = 0.03;
constexpr int max_attempts = 4;
constexpr int trial_frames = 100;

[[noreturn]] void refuse_size(const std::filesystem::path& path) {
  throw Error(ErrorCode::resource_exhausted,
              fmt::format("{} is too long to simulate: a clip is held in memory, up to {} GiB", path.string(),
                          max_clip_bytes >> 30));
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

// Offers at most `most` pictures, `step` apart in the clip, each with the share that is done. A longer step
// than the clip's leaves pictures out. A shorter one speeds the clip up: repeated pictures would cost a
// decoder almost nothing, and flatter any capacity measured with them.
void take_pictures(const std::filesystem::path& from, Seconds step, double most,
                   const std::function<void(const Image&, double)>& visit) {
  ClipReader reader(from);
  std::optional<MediaTime> first;
  int taken = 0;
  Image image;
  const auto take = [&](const DecodedPicture& picture) {
    if (!first) first = picture.time();
    const Seconds offset = picture.time() - *first;
    if (offset < step * (taken - 0.25) || taken >= most) return;
    if (image.layout() != picture.layout()) image = Image(picture.layout());
    picture.copy_to(image.view());
    const double read = reader.duration() ? offset / *reader.duration() : 0;
    ++taken;
    visit(image, std::clamp(read, taken / most, 1.0));
  };
  const auto decoder = open_software_decoder(reader.format());
  for (auto unit = reader.next(); unit && taken < most; unit = reader.next()) decoder->decode(*unit, take);
  decoder->flush(take);
}

// `still` is needed if the encoding is still or has an idle time.
void transcode(const std::filesystem::path& from, const std::filesystem::path& to,
               const EncoderOptions& options, const ClipPreparation& preparation, const Image& still) {
  const CameraEncoding& encoding = preparation.encoding;
  const LoopPlan plan(encoding, options.profile.fps);
  const Seconds step(1 / options.profile.fps);
  const double most =
      encoding.length > Seconds{} ? std::max(1.0, std::round(encoding.length / step)) : HUGE_VAL;
  VideoWriter writer(to, options);
  int written = 0;
  double progress = 0;
  // The idle pictures and then the clip's, from number `first` up to `end`.
  const auto write_part = [&](int first, double end) {
    int number = 0;
    const auto write = [&](const Image& image, double done) {
      if (number++ < first) return;
      writer.write((encoding.still ? still : image).view(), std::chrono::round<MediaTime>(step * written++));
      progress = std::max(progress, done);
      if (preparation.on_progress) preparation.on_progress(progress);
    };
    while (number < std::min<double>(plan.encoded_idle(), end)) write(still, 0);
    if (number < end) take_pictures(from, step * encoding.speed, std::min(most, end - number), write);
  };
  write_part(plan.start(), HUGE_VAL);
  write_part(0, plan.start());
  writer.finish();
}

// Gone with its owner, unless it was renamed.
struct PartialFile {
  ~PartialFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
  std::filesystem::path path;
};

// With its bit rate.
StreamInfo wanted_profile(const StreamFormat& format, const ClipPreparation& preparation) {
  StreamInfo profile{format.size};
  if (format.declared_fps > 0) profile.fps = format.declared_fps;
  profile = preparation.profile.value_or(profile);
  profile.bits_per_second = bit_rate(profile);
  return profile;
}

EncoderOptions encoder_options(const StreamInfo& profile, const CameraEncoding& encoding) {
  return {.profile = profile,
          .keyframe_interval = LoopPlan(encoding, profile.fps).group(),
          .b_frames = profile.b_frames ? usual_b_frames : 0,
          .reference_frames = std::max(profile.reference_frames, 1),
          .slices = encoding.slices,
          .reorder_hint = encoding.reorder_hint,
          .rate_control = encoding.bursts ? RateControl::bursts : RateControl::steady,
          .noise = encoding.noise};
}

std::string recipe(const StreamInfo& profile, const CameraEncoding& encoding) {
  const auto& [keyframe_interval, slices, bursts, reorder_hint, noise, length, still, idle, start, speed] =
      encoding;
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {}", to_string(profile), keyframe_interval.count(),
                     slices, bursts, reorder_hint, noise, length.count(), still, idle.count(), start.count(),
                     speed);
}

}  // namespace

std::vector<AccessUnit> read_clip(const std::filesystem::path& path) {
  ClipReader reader(path);
  if (std::filesystem::file_size(path) > max_clip_bytes) refuse_size(path);
  std::vector<AccessUnit> units;
  while (auto unit = reader.next()) units.push_back(std::move(*unit));
  return units;
}

void encode_clip(const std::filesystem::path& from, const std::filesystem::path& to,
                 const ClipPreparation& preparation) {
  if (std::error_code missing; std::filesystem::equivalent(from, to, missing)) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{} would be written over itself", from.string()));
  }
  const ClipReader reader(from);
  EncoderOptions options =
      encoder_options(wanted_profile(reader.format(), preparation), preparation.encoding);
  std::int64_t& aim = options.profile.bits_per_second;
  const auto wanted = static_cast<double>(aim);
  Seconds length = reader.duration().value_or(MediaTime{});
  if (preparation.encoding.length > Seconds{}) length = std::min(length, preparation.encoding.length);
  if (length.count() * wanted / 8 > max_clip_bytes) refuse_size(from);

  const LoopPlan plan(preparation.encoding, options.profile.fps);
  const Image still = preparation.encoding.still || plan.encoded_idle() > 0 ? still_scene(from) : Image();
  // Returns false if it is worth another attempt, with the aim that it leaves.
  const auto attempt = [&](const ClipPreparation& part) {
    transcode(from, to, options, part, still);
    const double excess =
        static_cast<double>(profile_of(plan.whole_loop(read_clip(to))).bits_per_second) / wanted;
    const double next = static_cast<double>(aim) / excess;
    if (next < wanted / 4 || next > wanted * 4) return true;  // no aim gives these pictures such a rate
    aim = std::max<std::int64_t>(std::llround(next), 1000);
    return std::abs(excess - 1) <= rate_tolerance;
  };
  // The start of a long clip shows the encoder's bias, and so usually saves a second attempt at all of it.
  if (const Seconds trial(trial_frames / options.profile.fps); length > 3 * trial) {
    ClipPreparation start = preparation;
    start.encoding.length = trial;
    if (preparation.on_progress) start.on_progress = [&](double) { preparation.on_progress(0); };
    attempt(start);
  }
  for (int made = 0; made < max_attempts; ++made) {
    if (attempt(preparation)) break;
  }
  if (preparation.on_progress) preparation.on_progress(1);
}

std::vector<AccessUnit> prepare_clip(const std::filesystem::path& path, const ClipPreparation& preparation) {
  const StreamFormat format = ClipReader(path).format();
  const CodecTraits* codec = traits_of(format.codec);
  const bool asked = preparation.profile || preparation.encoding != CameraEncoding{};
  if (!asked && codec && !codec->intra_only) return read_clip(path);

  const std::filesystem::path folder = preparation.cache.empty()
                                           ? std::filesystem::path(g_get_user_cache_dir()) / "ocelli/clips"
                                           : preparation.cache;
  const StreamInfo profile = wanted_profile(format, preparation);
  const LoopPlan plan(preparation.encoding, profile.fps);
  const std::filesystem::path cached = folder / cache_name(path, recipe(profile, preparation.encoding));
  try {
    return plan.whole_loop(read_clip(cached));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::resource_exhausted) throw;  // whatever else is wrong, encoding mends it
  }

  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) {
    // Renamed once whole, so that simulators that start together never read each other's half.
    const PartialFile partial{folder / fmt::format("partial-{:08x}.mkv", g_random_int())};
    encode_clip(path, partial.path, preparation);
    std::filesystem::rename(partial.path, cached, error);
  }
  if (error) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot write the cache {}: {}; set XDG_CACHE_HOME to move it", folder.string(),
                            error.message()));
  }
  return plan.whole_loop(read_clip(cached));
}

StreamInfo profile_of(const std::vector<AccessUnit>& units) {
  const double seconds = Seconds(Timeline(units).length()).count();
  double bits = 0;
  for (const AccessUnit& unit : units) bits += 8 * static_cast<double>(unit.bytes.size());
  StreamInfo profile = stream_info(units.front());
  profile.fps = std::round(100 * static_cast<double>(units.size()) / seconds) / 100;
  profile.bits_per_second = std::llround(bits / seconds / 1000) * 1000;
  profile.b_frames = std::ranges::any_of(units, &AccessUnit::b_frame) ||
                     !std::ranges::is_sorted(units, {}, &AccessUnit::time);
  return profile;
}

}  // namespace ocelli
