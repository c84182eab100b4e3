#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "vision/analyzer.h"
#include "vision/decoder_factory.h"
#include "vision/detector.h"
#include "vision/device_info.h"
#include "vision/frame_ring.h"

namespace ocelli {

struct DeviceMemory {
  std::size_t total_bytes = 0;      // 0 on the CPU, whose models live in host memory
  std::size_t available_bytes = 0;  // for more models and decoders, other processes taken into account
  std::uint64_t allocations = 0;    // of device or pinned memory, ever; flat while frames flow steadily
};

// A GPU or the CPU: the owner of the memory that frames lie in, and of the parts that work on them. Any
// thread may call it. Models, decoders and slots must not outlive it. Any call on it or its parts may throw
// `device_failed`.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual DeviceMemory memory() const = 0;
  // Where frames must lie. Only a GPU has a ring of device memory.
  virtual FrameRing& ring(Memory memory) = 0;

  virtual Analyzer& analyzer() = 0;
  virtual DecoderFactory& decoders() = 0;
  // Null unless the device was opened with a network.
  virtual Detector* detector() { return nullptr; }
};

struct Network;

struct DeviceOptions {
  std::size_t ring_bytes = std::size_t{512} << 20;  // of host memory, for frames decoded in software
  int threads = 0;                                  // of the CPU device; 0 takes every core available
  // For its detector. A GPU throws `unsupported`, with the fix, if the libraries that run it are missing.
  std::shared_ptr<const Network> network;
};

}  // namespace ocelli
