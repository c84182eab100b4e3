#include "cuda/nvdec/nvcuvid.h"

#include <fmt/core.h>

#include "vision/error.h"

namespace ocelli::cuda {

const Nvcuvid& nvcuvid() {
  static const Nvcuvid loaded;
  return loaded;
}

void check_nvdec(CUresult status, std::string_view action) {
  constexpr int out_of_memory = 2;  // also the answer past the driver's limit on decoders
  const int code = status;
  if (code == 0) return;
  if (code == out_of_memory) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("NVDEC cannot {}: the driver has no more decoders or GPU memory", action));
  }
  throw Error(ErrorCode::damaged, fmt::format("NVDEC cannot {} (driver error {})", action, code));
}

}  // namespace ocelli::cuda
