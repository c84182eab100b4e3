#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "pipeline/media/video_writer.h"
#include "pipeline/scene/frame_report.h"
#include "service/cli/output.h"

namespace ocelli::cli {

struct AnalyzeFlags {
  std::string input;
  std::string device = "auto";
  int gpu = 0;
  std::string decoder = "auto";
  std::string settings;
  std::string start_time;
  std::string events;
  std::string masks;
  std::string edges;
  std::string tracks;
  std::string video;
};

// The files that `ocelli analyze` was asked to write. One thread at a time.
class ClipOutputs {
 public:
  // Opens them all, so that a bad path fails before the work. Refuses one that is an input or another output.
  ClipOutputs(const AnalyzeFlags& flags, const std::filesystem::path& input, const StreamFormat& format);

  // What write() needs in each report.
  PictureRequest pictures() const;
  void write(const FrameReport& frame);
  void write_event(std::string_view line);
  void finish();

 private:
  std::filesystem::path masks_;
  std::filesystem::path edges_;
  std::optional<OutputFile> events_;
  std::optional<OutputFile> tracks_;
  std::optional<VideoWriter> video_;
};

}  // namespace ocelli::cli
