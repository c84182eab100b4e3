#pragma once

#include <string>
#include <string_view>

#include "vision/device.h"

namespace ocelli {

// Tells other processes on this host of something, for as long as it lives: a lock on a file in the temporary
// folder, which no crash leaves behind. Where that folder cannot be written, nobody is told.
class Presence {
 public:
  static constexpr std::string_view simulator = "simulator";
  static std::string live_cameras(const DeviceInfo& device) { return "cameras-on-" + device.id; }

  explicit Presence(std::string_view what);
  ~Presence();
  Presence(const Presence&) = delete;
  Presence& operator=(const Presence&) = delete;

  // Whether any process, this one included, has one.
  static bool of(std::string_view what);

 private:
  int file_ = -1;
};

}  // namespace ocelli
