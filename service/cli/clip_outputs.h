#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "pipeline/media/video_writer.h"
#include "pipeline/scene/frame_report.h"
#include "service/cli/analyze_flags.h"
#include "service/cli/output.h"

namespace ocelli::cli {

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
