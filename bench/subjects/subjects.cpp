#include "bench/subjects/subjects.h"

#include <fmt/core.h>

#include "cpu/device.h"
#include "vision/host.h"

namespace ocelli::bench {

#ifndef OCELLI_BENCH_CUDA
void measure_cuda(Session& /*session*/) {
  throw Error(ErrorCode::unavailable, "this build has no CUDA");
}

void measure_nvdec(Session& session) {
  measure_cuda(session);
}
#endif

#ifndef OCELLI_BENCH_NPP
void measure_npp(Session& /*session*/) {
  throw Error(ErrorCode::unavailable,
              "this build has no NPP: it needs CUDA, and NPP's headers in NPP_INCLUDE_DIR");
}
#endif

#ifndef OCELLI_BENCH_CUBLAS
void measure_cublas(Session& /*session*/) {
  throw Error(ErrorCode::unavailable,
              "this build has no cuBLAS: it needs CUDA, and the headers in CUBLAS_INCLUDE_DIR");
}
#endif

std::vector<Subject> subjects() {
  return {
      {"cpu",
       false,
       {{"cameras", "cpu-1"},
        {"cameras", "cpu-all"},
        {"stages", "cpu-1"},
        {"stages", "cpu-scalar"},
        {"hostile", "cpu-all"},
        {"correlation", "cpu-all"}},
       measure_cpu},
      {"opencv-cpu", true, {{"cameras", "opencv-cpu"}}, measure_opencv_cpu},
      {"opencv-opencl",
       true,
       {{"cameras", "opencv-opencl"}, {"stages", "opencv-opencl"}},
       measure_opencv_opencl},
      {"cuda",
       false,
       {{"ceilings", "cuda"},
        {"cameras", "cuda-resident"},
        {"cameras", "cuda-sync"},
        {"cameras", "cuda-overlapped"},
        {"cameras", "cuda-mapped"},
        {"stages", "cuda"},
        {"hostile", "cuda"},
        {"filter", "cuda"},
        {"filter", "cuda-direct"},
        {"filter", "cuda-fft"},
        {"correlation", "cuda"}},
       measure_cuda},
      {"npp", true, {{"stages", "npp"}, {"filter", "npp"}}, measure_npp},
      {"cublas", true, {{"correlation", "cublas"}}, measure_cublas},
      {"libav", true, {{"decoding", "libav"}}, measure_libav},
      {"nvcodec", true, {{"decoding", "nvcodec"}}, measure_nvcodec},
      {"nvdec", false, {{"decoding", "nvdec"}, {"decoder-limit", "nvdec"}}, measure_nvdec},
  };
}

void describe_machine(Session& session) {
  const Options& options = session.options();
  if (options.decode.empty() || options.parts != std::vector<std::string>{"decoding"}) {
    session.describe("footage", fmt::format("{}, {}", options.clip.filename().string(),
                                            size_name(session.footage().size())));
  }
  const DeviceInfo info = cpu::open_device()->info();
  session.describe("processor", fmt::format("{}, {} threads, {} GiB", info.name, info.threads,
                                            host_limits().memory_bytes >> 30));
}

}  // namespace ocelli::bench
