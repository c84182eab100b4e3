#pragma once

#include <string>

#include "vision/decoder_caps.h"

namespace ocelli {

enum class DeviceKind { cpu, cuda };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::cpu;
  std::string id;                    // a GPU's UUID, or "cpu"
  std::string name;                  // the product's name
  std::string driver;                // version; empty on the CPU
  int threads = 0;                   // that analyse, on the CPU
  int decode_engines = 0;            // 0 without hardware decoding
  std::string no_hardware_decoding;  // why a GPU has none, and the fix
  DecoderCaps decoder_caps;
};

}  // namespace ocelli
