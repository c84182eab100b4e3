#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "vision/device.h"

namespace ocelli::testing {

using Frame = std::shared_ptr<const Image>;

inline constexpr PictureRequest all_pictures{true, true, true, true, true};
inline constexpr MediaTime frame_interval{40'000};

struct Take {
  Frame frame;
  AnalysisSettings settings;
  MediaTime time{};
  PictureRequest pictures = all_pictures;
  Scope scope = Scope::whole_analysis;
  bool block_stats = false;
};

// What one camera sees. All its takes have one model shape.
struct Script {
  std::string name;
  std::vector<Take> takes;
};

// Settings at full size, with no morphology and no minimum blob size, so that nothing hides a wrong pixel.
AnalysisSettings bare_settings();

// The frames at 25 a second. The name gets the size added.
Script script(const std::string& name, const std::vector<Frame>& frames, const AnalysisSettings& settings,
              PictureRequest pictures = all_pictures);

using ResultHandler = std::function<void(std::size_t camera, std::size_t take, const FrameResult&)>;

// Gives each script a new model, and plays them all together: every first take, then every second one, in
// batches as full and as many in flight as the device allows. Rows are padded with garbage.
void play(Device& device, const std::vector<Script>& scripts, const ResultHandler& handler);

}  // namespace ocelli::testing
