#include "bench/report/targets.h"

#include <fmt/core.h>

namespace ocelli::bench {
namespace {

using Figure = std::optional<double>;
using Goals = std::vector<std::pair<std::string, double>>;

constexpr double latency_budget_seconds = 0.2;

Figure ratio(Figure above, Figure below) {
  if (!above || !below || *below <= 0) return std::nullopt;
  return *above / *below;
}

class Judge {
 public:
  explicit Judge(const Records& records) : records_(records) {}

  std::vector<Target> all() {
    stages();
    transfers();
    filters();
    correlation();
    service();
    add("CPU adaptive on one thread against a scalar loop, 1920x1080", 5,
        ratio(stage("cpu-scalar", "1920x1080", "adaptive"), stage("cpu-1", "1920x1080", "adaptive")));
    add("CPU robust on one thread against OpenCV's MOG2, 1920x1080", 1,
        ratio(stage("cpu-1", "1920x1080", "mog2"), stage("cpu-1", "1920x1080", "robust")));
    add("60 us over the whole default analysis on the GPU, 1920x1080", 1,
        ratio(60e-6, stage("cuda", "1920x1080", "default analysis")));
    return targets_;
  }

 private:
  Figure value(const Key& key, const char* name = "seconds") const { return find_value(records_, key, name); }
  Figure stage(const char* row, const std::string& size, const char* variant) const {
    return value({"stages", row, size, variant});
  }
  Figure ceiling(const char* variant) const {
    return value({"ceilings", "cuda", "", variant}, "bytes_per_second");
  }
  void add(std::string name, double goal, Figure measured, std::string note = "") {
    targets_.push_back({std::move(name), goal, measured, std::move(note)});
  }

  void stages() {
    for (const auto& [size, goal] : Goals{{"1920x1080", 5}, {"720x576", 15}, {"160x120", 100}}) {
      add("Canny against NPP's best, " + size, goal,
          ratio(stage("npp", size, "canny"), stage("cuda", size, "canny")));
    }
    for (const std::string picture : {"spiral", "noise"}) {
      add("Latency budget over a 1920x1080 batch with one camera of " + picture, 1,
          ratio(latency_budget_seconds, value({"hostile", "cuda", "1920x1080", picture})));
    }
    for (const std::string size : {"1920x1080", "720x576", "160x120"}) {
      add("adaptive as a share of memory bandwidth, " + size, 0.9,
          ratio(value({"stages", "cuda", size, "adaptive"}, "bytes_per_second"), ceiling("memory")));
    }
    for (const auto& [size, goal] : Goals{{"1920x1080", 2}, {"720x576", 5}}) {
      add("mog2 against OpenCV's OpenCL, " + size, goal,
          ratio(stage("opencv-opencl", size, "mog2"), stage("cuda", size, "mog2")));
    }
    for (const std::string size : {"1920x1080", "720x576", "160x120"}) {
      add("Morphology and blobs against Canny, " + size, 1,
          ratio(stage("cuda", size, "canny"), stage("cuda", size, "morphology+blobs")));
    }
  }

  void transfers() {
    const Goals goals{
        {"160x120", 0.7}, {"640x480", 0.9}, {"720x576", 0.9}, {"1920x1080", 0.9}, {"3840x2160", 0.9}};
    for (const auto& [size, goal] : goals) {
      add("Overlapped whole analysis as a share of the link, " + size, goal,
          ratio(value({"cameras", "cuda-overlapped", size, "whole"}, "upload_bytes_per_second"),
                ceiling("link")));
    }
  }

  void filters() {
    for (const std::string size : {"1920x1080", "3840x2160"}) {
      for (const char* kind : {"gaussian", "custom"}) {
        for (const int side : {3, 5, 7, 63}) {
          const std::string kernel = fmt::format("{} {}", kind, side);
          add(fmt::format("Filter against NPP's best, {0} {1}x{1}, {2}", kind, side, size),
              side == 63 ? 5 : 2,
              ratio(value({"filter", "npp", size, kernel}), value({"filter", "cuda", size, kernel})));
        }
      }
    }
  }

  void correlation() {
    for (const std::string count : {"1024", "2048", "4096", "8192"}) {
      const auto seconds = [&](const char* row, const char* variant) {
        return value({"correlation", row, count, variant});
      };
      const Figure gain = ratio(seconds("cpu-all", "whole"), seconds("cuda", "whole"));
      add("Correlation against a bare cuBLAS product, " + count + " pictures", 1 / 1.5,
          ratio(seconds("cublas", "kernels"), seconds("cuda", "kernels")),
          gain ? fmt::format("{:.1f}x the threaded CPU device, upload included", *gain) : "");
    }
  }

  // These need the whole service and simulated cameras; the run gives only what they are measured against.
  void service() {
    const auto needs = [](Figure cameras) {
      return cameras ? fmt::format("needs {:.0f} cameras in `ocelli capacity measure`", 0.9 * *cameras)
                     : "see `ocelli capacity measure`";
    };
    add("Service over RTSP, H.264, as a share of bare NVDEC", 0.9, {},
        needs(value({"decoding", "nvdec", "h264", "bare"}, "cameras")));
    add("Service over RTSP, H.265, as a share of the limit on decoders", 0.9, {},
        needs(value({"decoder-limit", "nvdec", "", ""}, "decoders")) + ", at 50 MiB of host memory each");
  }

  const Records& records_;
  std::vector<Target> targets_;
};

}  // namespace

std::vector<Target> judge_targets(const Records& records) {
  return Judge(records).all();
}

}  // namespace ocelli::bench
