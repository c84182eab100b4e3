#pragma once

#include <optional>
#include <string>

#include "pipeline/engine/status.h"
#include "pipeline/media/profile.h"

namespace ocelli {

// The best guess at what a camera sends, from which its share is worked out.
struct KnownStream {
  std::optional<StreamInfo> profile;
  bool seen = false;  // it comes from the stream itself, rather than from the operator

  // Either text may be empty. What was `learned` wins, unless it cannot be read. Throws invalid_argument for
  // a bad `declared` one.
  static KnownStream of(const std::string& declared, const std::string& learned);
  // For of(). Empty unless seen.
  std::string learned() const;

  // Takes in what a stream says as it connects. Returns whether the camera must be admitted anew.
  bool connect(const StreamInfo& stream);
  // Takes in measured rates, but neither their jitter nor their fall while the camera is behind. Returns
  // whether the change is worth storing.
  bool measure(const CameraStatus& status);
};

}  // namespace ocelli
