#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "cuda/device.h"

// What the benchmarks need of the CUDA device beyond its interface.
namespace ocelli::cuda {

// How frames in the host ring reach the kernels.
enum class Transfer {
  copy,    // uploaded on their own stream, while earlier batches compute
  mapped,  // read in place over the link; for comparison, as every stage that reads a frame crosses it again
};

struct Tuning {
  Transfer transfer = Transfer::copy;
  // A kernel that is not separable goes through the FFT from this many weights on. The filter benchmark times
  // both paths at each size.
  int fft_from_weights = 20 * 20;
  // Otherwise cuDNN makes the depthwise convolutions. The detector's benchmark times both.
  bool depthwise_kernel = true;
};

std::unique_ptr<Device> open_device(int ordinal, const DeviceOptions& options, const Tuning& tuning);

// Runs Analyzer::correlate() on a CUDA device, and returns the time of its kernels alone, from device events.
Seconds time_correlation(Device& device, std::span<const std::uint8_t> thumbnails, float min_correlation);

}  // namespace ocelli::cuda
