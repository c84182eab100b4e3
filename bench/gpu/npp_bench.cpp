// NPP takes one frame a call, so it gets several streams, and every function that does the job; the best
// counts. Its border repeats the last pixel, and its edges are not OpenCV's.
#include <fmt/core.h>
#include <nppi_filtering_functions.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "bench/gpu/gpu_copy.h"
#include "bench/harness/timing.h"
#include "bench/subjects/subjects.h"
#include "bench/subjects/work.h"
#include "cuda/runtime/gpu.h"
#include "cuda/runtime/memory.h"
#include "cuda/runtime/shared_library.h"
#include "cuda/runtime/stream.h"
#include "vision/filter_kernel.h"

#define OCELLI_NPP(function) library_.find<decltype(function)>(#function)

namespace ocelli::bench {
namespace {

constexpr const char* remedy = "install the CUDA toolkit's NPP";
constexpr NppiPoint origin{0, 0};
constexpr NppiBorderType border = NPP_BORDER_REPLICATE;

// A stream with pictures of its own to write to.
struct Lane {
  Lane(const cudaDeviceProp& gpu, int ordinal, std::size_t picture_bytes, std::size_t scratch_bytes)
      : out(picture_bytes), scratch(scratch_bytes) {
    context = {stream.get(),
               ordinal,
               gpu.multiProcessorCount,
               gpu.maxThreadsPerMultiProcessor,
               gpu.maxThreadsPerBlock,
               gpu.sharedMemPerBlock,
               gpu.major,
               gpu.minor};
    cuda::check(cudaStreamGetFlags(stream.get(), &context.nStreamFlags));
  }

  cuda::Stream stream;
  cuda::DeviceBuffer<Npp8u> out;
  cuda::DeviceBuffer<Npp8u> scratch;
  NppStreamContext context{};
};

struct Candidate {
  std::string name;
  std::function<NppStatus(const Npp8u* frame, const Lane& lane)> call;
};

template <typename T>
std::shared_ptr<cuda::DeviceBuffer<T>> uploaded(const std::vector<T>& values) {
  auto buffer = std::make_shared<cuda::DeviceBuffer<T>>(values.size());
  cuda::check(cudaMemcpy(buffer->data(), values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  cuda::check(cudaDeviceSynchronize());
  return buffer;
}

// NPP on one size of footage.
class Npp {
 public:
  Npp(const cuda::SharedLibrary& library, Session& session, FrameRing& ring, Size size)
      : library_(library),
        cell_(session.options().cell),
        reel_(ring, session.footage().at(size), PixelFormat::gray,
              ceil_div<std::int64_t>(128'000'000, size.pixels()), gpu_copy),
        size_{size.width, size.height},
        pitch_(static_cast<int>(reel_.layout().pitch_bytes())) {
    constexpr int max_streams = 32;
    cudaDeviceProp gpu{};
    cuda::check(cudaGetDeviceProperties(&gpu, session.options().gpu));
    int canny_bytes = 0;
    if (const NppStatus status = OCELLI_NPP(nppiFilterCannyBorderGetBufferSize)(size_, &canny_bytes);
        status != NPP_SUCCESS) {
      throw Error(ErrorCode::unsupported,
                  fmt::format("NPP gives no buffer size for Canny: status {}", static_cast<int>(status)));
    }
    const std::size_t bytes = reel_.layout().bytes();
    for (int i = 0; i < max_streams; ++i)
      lanes_.emplace_back(gpu, session.options().gpu, bytes, std::max<std::size_t>(bytes, canny_bytes));
  }

  void measure_canny(Record& record) {
    const auto with = [this, canny = OCELLI_NPP(nppiFilterCannyBorder_8u_C1R_Ctx)](const char* name,
                                                                                   NppiNorm norm) {
      return Candidate{name, [=, this](const Npp8u* frame, const Lane& lane) {
                         return canny(frame, pitch_, size_, origin, lane.out.data(), pitch_, size_,
                                      NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3,
                                      static_cast<Npp16s>(EdgeSettings().low),
                                      static_cast<Npp16s>(EdgeSettings().high), norm, border,
                                      lane.scratch.data(), lane.context);
                       }};
    };
    keep_best({with("nppiFilterCannyBorder, L1", nppiNormL1), with("nppiFilterCannyBorder, L2", nppiNormL2)},
              {1, 8, 32}, cell_ / 4, record);
  }

  void measure_filter(const FilterSettings& settings, Record& record) {
    const FilterKernel kernel = filter_kernel(settings);
    // A separable kernel is never fastest as a whole one past this side, and takes long to time so.
    constexpr int max_whole_side = 7;
    std::vector<Candidate> candidates;
    if (!kernel.separable() || kernel.size.width <= max_whole_side) add_whole(kernel, candidates);
    if (settings.kind == FilterKind::gaussian) add_gaussian(kernel, candidates);
    keep_best(candidates, {1, 8}, cell_ / 12, record);
  }

 private:
  void add_whole(const FilterKernel& kernel, std::vector<Candidate>& candidates) const {
    constexpr Npp32s divisor = 1 << 20;
    const NppiSize sides{kernel.size.width, kernel.size.height};
    const NppiPoint anchor{sides.width / 2, sides.height / 2};
    std::vector<Npp32s> fixed(kernel.weights.size());
    std::ranges::transform(kernel.weights, fixed.begin(),
                           [](float weight) { return static_cast<Npp32s>(std::lround(weight * divisor)); });
    candidates.push_back({"nppiFilterBorder32f", [=, this, weights = uploaded(kernel.weights),
                                                  filter = OCELLI_NPP(nppiFilterBorder32f_8u_C1R_Ctx)](
                                                     const Npp8u* frame, const Lane& lane) {
                            return filter(frame, pitch_, size_, origin, lane.out.data(), pitch_, size_,
                                          weights->data(), sides, anchor, border, lane.context);
                          }});
    candidates.push_back({"nppiFilterBorder", [=, this, weights = uploaded(fixed),
                                               filter = OCELLI_NPP(nppiFilterBorder_8u_C1R_Ctx)](
                                                  const Npp8u* frame, const Lane& lane) {
                            return filter(frame, pitch_, size_, origin, lane.out.data(), pitch_, size_,
                                          weights->data(), sides, anchor, divisor, border, lane.context);
                          }});
  }

  void add_gaussian(const FilterKernel& kernel, std::vector<Candidate>& candidates) const {
    const std::map<int, NppiMaskSize> masks{{3, NPP_MASK_SIZE_3_X_3},    {5, NPP_MASK_SIZE_5_X_5},
                                            {7, NPP_MASK_SIZE_7_X_7},    {9, NPP_MASK_SIZE_9_X_9},
                                            {11, NPP_MASK_SIZE_11_X_11}, {13, NPP_MASK_SIZE_13_X_13},
                                            {15, NPP_MASK_SIZE_15_X_15}};
    const int side = kernel.size.width;
    const auto taps = uploaded(kernel.horizontal);
    if (masks.contains(side)) {
      candidates.push_back({"nppiFilterGaussBorder", [this, mask = masks.at(side),
                                                      filter = OCELLI_NPP(nppiFilterGaussBorder_8u_C1R_Ctx)](
                                                         const Npp8u* frame, const Lane& lane) {
                              return filter(frame, pitch_, size_, origin, lane.out.data(), pitch_, size_,
                                            mask, border, lane.context);
                            }});
    }
    candidates.push_back({"nppiFilterGaussAdvancedBorder",
                          [=, this, filter = OCELLI_NPP(nppiFilterGaussAdvancedBorder_8u_C1R_Ctx)](
                              const Npp8u* frame, const Lane& lane) {
                            return filter(frame, pitch_, size_, origin, lane.out.data(), pitch_, size_, side,
                                          taps->data(), border, lane.context);
                          }});
    const auto across = OCELLI_NPP(nppiFilterRowBorder32f_8u_C1R_Ctx);
    const auto down = OCELLI_NPP(nppiFilterColumnBorder32f_8u_C1R_Ctx);
    candidates.push_back(
        {"nppiFilterRowBorder32f and ColumnBorder32f", [=, this](const Npp8u* frame, const Lane& lane) {
           const auto pass = [&](auto filter, const Npp8u* from, Npp8u* to) {
             return filter(from, pitch_, size_, origin, to, pitch_, size_, taps->data(), side, side / 2,
                           border, lane.context);
           };
           const NppStatus status = pass(across, frame, lane.scratch.data());
           return status == NPP_SUCCESS ? pass(down, lane.scratch.data(), lane.out.data()) : status;
         }});
  }

  void keep_best(const std::vector<Candidate>& candidates, const std::vector<int>& stream_counts,
                 Seconds cell, Record& record) {
    std::string refusals;
    for (const Candidate& candidate : candidates) {
      if (const std::string why = refusal(candidate); !why.empty()) {
        refusals += fmt::format("; {} {}", candidate.name, why);
        continue;
      }
      for (const int streams : stream_counts) {
        const double seconds =
            seconds_each(cell, [&](std::int64_t rounds) { run(candidate, streams, rounds); }) / streams;
        if (!record.values.empty() && record.values["seconds"] <= seconds) continue;
        record.values = {{"seconds", seconds}, {"streams", streams}};
        record.note = candidate.name;
      }
    }
    if (record.values.empty()) throw Error(ErrorCode::unsupported, "NPP cannot do this" + refusals);
    record.note += refusals;
  }

  // Also the warm-up. A call that writes nothing must not win.
  std::string refusal(const Candidate& candidate) {
    const Lane& lane = lanes_.front();
    lane.stream.clear(lane.out.data(), lane.out.size());
    const NppStatus status = candidate.call(reel_.frame(0).data, lane);
    std::vector<Npp8u> written(lane.out.size());
    lane.stream.copy(written.data(), lane.out.data(), written.size());
    lane.stream.wait();
    if (status != NPP_SUCCESS) return fmt::format("returns {}", static_cast<int>(status));
    return std::ranges::max(written) == 0 ? "writes only zeros" : "";
  }

  void run(const Candidate& candidate, int streams, std::int64_t rounds) {
    for (std::int64_t i = 0; i < rounds * streams; ++i) {
      if (const NppStatus status = candidate.call(reel_.frame(frames_++).data, lanes_[i % streams]);
          status != NPP_SUCCESS) {
        throw Error(ErrorCode::internal,
                    fmt::format("{} returns {}", candidate.name, static_cast<int>(status)));
      }
    }
    cuda::check(cudaDeviceSynchronize());
  }

  const cuda::SharedLibrary& library_;
  Seconds cell_;
  Reel reel_;
  NppiSize size_;
  int pitch_;
  std::deque<Lane> lanes_;
  std::int64_t frames_ = 0;
};

}  // namespace

void measure_npp(Session& session) {
  cuda::Gpu::open(session.options().gpu);
  const cuda::SharedLibrary core(fmt::format("libnppc.so.{}", CUDART_VERSION / 1000), remedy);
  const cuda::SharedLibrary filtering(fmt::format("libnppif.so.{}", CUDART_VERSION / 1000), remedy);
  const NppLibraryVersion* version = core.find<const NppLibraryVersion*()>("nppGetLibVersion")();
  session.describe("npp", fmt::format("{}.{}.{}", version->major, version->minor, version->build));

  const cuda::DeviceBuffer<std::uint8_t> frames(reel_bytes);
  FrameRing ring(frames.span(), Memory::device);
  for (const Size size : session.options().sizes) {
    const bool filtered = session.wants("filter", "npp") && std::ranges::count(filter_sizes, size) > 0;
    if (!filtered && !session.wants("stages", "npp")) continue;
    Npp npp(filtering, session, ring, size);
    session.cell({"stages", "npp", size_name(size), "canny"},
                 [&](Record& record) { npp.measure_canny(record); });
    if (!filtered) continue;
    for (const NamedFilter& filter : filters()) {
      session.cell({"filter", "npp", size_name(size), filter.name},
                   [&](Record& record) { npp.measure_filter(filter.settings, record); });
    }
  }
}

}  // namespace ocelli::bench
