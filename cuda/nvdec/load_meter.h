#pragma once

#include <optional>
#include <string>

namespace ocelli::cuda {

// How busy a GPU's video decoders are, with every process's streams, as NVML reports it. Any thread may call
// it.
class LoadMeter {
 public:
  // `uuid` is as in Gpu.
  explicit LoadMeter(const std::string& uuid);

  // The share of a recent moment, from 0 to 1. Empty without NVML, and under MIG, which it does not meter.
  std::optional<double> read() const;

 private:
  void* device_ = nullptr;
};

}  // namespace ocelli::cuda
