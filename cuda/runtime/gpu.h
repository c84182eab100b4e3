#pragma once

#include <cstddef>
#include <string>

namespace ocelli::cuda {

// A GPU that this build can run on, and its one context.
struct Gpu {
  int ordinal = 0;
  std::string uuid;  // as nvidia-smi prints it, in lower case and without "GPU-"
  std::string name;
  std::string driver;
  std::size_t memory_bytes = 0;
  int multiprocessors = 0;

  // Leaves it current. Throws `unavailable` if there is no driver or no such GPU, and `failed_precondition`
  // for one that cannot be used.
  static Gpu open(int ordinal);
  // Makes it current on the calling thread.
  void use() const;
};

}  // namespace ocelli::cuda
