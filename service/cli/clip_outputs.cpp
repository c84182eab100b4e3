#include "service/cli/clip_outputs.h"

#include <fmt/core.h>

#include <vector>

#include "pipeline/media/still_image.h"
#include "pipeline/scene/annotation.h"
#include "service/cli/command.h"

namespace ocelli::cli {
namespace {

namespace fs = std::filesystem;

bool same_place(const fs::path& a, const fs::path& b) {
  std::error_code error;
  const auto real = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path), error) / "";
  };
  return !a.empty() && !b.empty() && (fs::equivalent(a, b, error) || (real(a) == real(b) && !error));
}

void require_distinct(const AnalyzeFlags& flags, const fs::path& input) {
  const std::vector<std::pair<const char*, fs::path>> paths = {
      {"the input", input},      {"--settings", flags.settings}, {"--events", flags.events},
      {"--masks", flags.masks},  {"--edges", flags.edges},       {"--video", flags.video},
      {"--tracks", flags.tracks}};
  for (std::size_t i = 0; i < paths.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (!same_place(paths[i].second, paths[j].second)) continue;
      throw UsageError(
          fmt::format("{} would overwrite {}, {}", paths[i].first, paths[j].first, paths[j].second.string()));
    }
  }
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot create {}: {}", folder.string(), error.message()));
  }
}

void write_plane(const fs::path& folder, std::int64_t frame, const BitPlane& plane) {
  const Image image = plane.to_image();
  OutputFile(folder / fmt::format("{:06}.png", frame)).write(encode_png(image.view()));
}

// MOTChallenge's last four columns are a confidence and a place in the world, of which -1 is unknown.
std::string track_rows(const FrameReport& frame) {
  std::string rows;
  for (const auto& [id, box] : frame.tracks) {
    rows +=
        fmt::format("{},{},{},{},{},{},1,-1,-1,-1\n", frame.frame, id, box.x, box.y, box.width, box.height);
  }
  return rows;
}

}  // namespace

ClipOutputs::ClipOutputs(const AnalyzeFlags& flags, const fs::path& input, const StreamFormat& format)
    : masks_(flags.masks), edges_(flags.edges) {
  require_distinct(flags, input);
  for (const auto& folder : {masks_, edges_, fs::path(flags.events).parent_path(),
                             fs::path(flags.video).parent_path(), fs::path(flags.tracks).parent_path()}) {
    make_folder(folder);
  }
  if (!flags.video.empty()) {
    EncoderOptions options{.profile = {.size = format.size}};
    if (format.declared_fps > 0) options.profile.fps = format.declared_fps;
    video_.emplace(flags.video, options);
  }
  if (!flags.events.empty()) events_.emplace(flags.events);
  if (!flags.tracks.empty()) tracks_.emplace(flags.tracks);
}

PictureRequest ClipOutputs::pictures() const {
  return {.source = video_.has_value(), .mask = video_ || !masks_.empty(), .edges = !edges_.empty()};
}

void ClipOutputs::write(const FrameReport& frame) {
  const auto& pictures = frame.result.pictures;
  if (!masks_.empty()) write_plane(masks_, frame.frame, pictures->mask);
  if (!edges_.empty()) write_plane(edges_, frame.frame, pictures->edges);
  if (tracks_) tracks_->write(track_rows(frame));
  if (video_) {
    Image picture = pictures->source;
    annotate(picture.view(), frame);
    video_->write(picture.view(), frame.offset);
  }
}

void ClipOutputs::write_event(std::string_view line) {
  if (events_) events_->write(line);
}

void ClipOutputs::finish() {
  if (video_) video_->finish();
}

}  // namespace ocelli::cli
