// What a program built on OpenCV alone would do for each camera: its MOG2, and for the whole analysis its
// Canny too. It is spared morphology and blobs, and on OpenCL every transfer.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>

#include "bench/harness/timing.h"
#include "bench/subjects/subjects.h"
#include "bench/subjects/work.h"
#include "cpu/background.h"
#include "cpu/mat.h"
#include "vision/host.h"

namespace ocelli::bench {
namespace {

namespace fs = std::filesystem;

// With the first of five modes alone, their state is some 200 MB.
constexpr std::int64_t pixels_of_all_cameras = 16'000'000;

template <typename Picture>
class Cameras {
 public:
  Cameras(std::span<const Image> footage, std::int64_t count) : frames_(footage.size()), cameras_(count) {
    for (std::size_t i = 0; i < footage.size(); ++i) cpu::luma_mat(footage[i].view()).copyTo(frames_[i]);
  }

  int size() const { return static_cast<int>(cameras_.size()); }

  // Different cameras may be on different threads.
  void analyse_next(int index, Scope scope) {
    Camera& camera = cameras_[index];
    const Picture& frame = frames_[swing(index + camera.steps++, static_cast<int>(frames_.size()))];
    camera.model->apply(frame, camera.mask);
    if (scope == Scope::whole_analysis)
      cv::Canny(frame, camera.edges, EdgeSettings().low, EdgeSettings().high);
  }

 private:
  struct Camera {
    cv::Ptr<cv::BackgroundSubtractor> model =
        cv::createBackgroundSubtractorMOG2(Mog2Settings().history, Mog2Settings().var_threshold, false);
    std::int64_t steps = 0;
    Picture mask;
    Picture edges;
  };

  std::vector<Picture> frames_;
  std::vector<Camera> cameras_;
};

// Containers get NVIDIA's OpenCL library without the file that announces it. The loader reads its folder
// once, so the stand-in is removed again.
void find_opencl_platforms() {
  if (secure_getenv("OCL_ICD_VENDORS") || fs::exists("/etc/OpenCL/vendors/nvidia.icd") ||
      !fs::exists("/dev/nvidiactl"))
    return;
  std::string folder = fs::temp_directory_path() / "ocelli-opencl-XXXXXX";
  if (!mkdtemp(folder.data())) return;
  std::ofstream(fs::path(folder) / "nvidia.icd") << "libnvidia-opencl.so.1\n";
  setenv("OCL_ICD_VENDORS", folder.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
  cv::ocl::haveOpenCL();
  fs::remove_all(folder);
}

// Without a device, OpenCV would quietly do the same work on the CPU.
cv::ocl::Device opencl_gpu() {
  find_opencl_platforms();
  if (!cv::ocl::useOpenCL() || (cv::ocl::Device::getDefault().type() & cv::ocl::Device::TYPE_GPU) == 0) {
    throw Error(ErrorCode::unavailable, "OpenCV finds no OpenCL GPU");
  }
  return cv::ocl::Device::getDefault();
}

}  // namespace

void measure_opencv_cpu(Session& session) {
  cv::ocl::setUseOpenCL(false);
  cv::setNumThreads(host_threads());
  session.describe("opencv", CV_VERSION);
  for (const Size size : session.options().sizes) {
    // A camera to a thread is faster than OpenCV's stripes, which it leaves out inside a parallel loop.
    Cameras<cv::Mat> cameras(
        session.footage().at(size),
        round_up<std::int64_t>(ceil_div(pixels_of_all_cameras, size.pixels()), host_threads()));
    for (const CameraWork& work : camera_work) {
      session.cell({"cameras", "opencv-cpu", size_name(size), work.variant}, [&](Record& record) {
        const auto run = [&](std::int64_t steps) {
          while (steps-- > 0) {
            cv::parallel_for_({0, cameras.size()}, [&](const cv::Range& some) {
              for (int i = some.start; i < some.end; ++i) cameras.analyse_next(i, work.scope);
            });
          }
        };
        run(1);
        record.values = camera_values(seconds_each(session.options().cell, run) / cameras.size(),
                                      cpu::mog2_bytes(size), host_limits().memory_bytes);
      });
    }
  }
}

void measure_opencv_opencl(Session& session) {
  // Small frames are bound by launches, and more cameras would only take longer to settle.
  constexpr std::int64_t max_cameras = 64;
  const cv::ocl::Device gpu = opencl_gpu();
  session.describe("opencl", fmt::format("{}, {}", gpu.name(), gpu.version()));
  for (const Size size : session.options().sizes) {
    Cameras<cv::UMat> cameras(session.footage().at(size),
                              std::min(ceil_div(pixels_of_all_cameras, size.pixels()), max_cameras));
    const auto run = [&](std::int64_t steps, Scope scope) {
      for (std::int64_t i = 0; i < steps * cameras.size(); ++i)
        cameras.analyse_next(static_cast<int>(i % cameras.size()), scope);
      cv::ocl::finish();
    };
    run(settling_steps, Scope::background_only);
    for (const CameraWork& work : camera_work) {
      run(1, work.scope);
      const double seconds =
          seconds_each(session.options().cell, [&](std::int64_t steps) { run(steps, work.scope); }) /
          cameras.size();
      session.cell({"cameras", "opencv-opencl", size_name(size), work.variant}, [&](Record& record) {
        record.values = camera_values(seconds, cpu::mog2_bytes(size), gpu.globalMemSize());
      });
      if (work.scope == Scope::whole_analysis) continue;
      session.cell({"stages", "opencv-opencl", size_name(size), "mog2"},
                   [&](Record& record) { record.values = {{"seconds", seconds}}; });
    }
  }
}

}  // namespace ocelli::bench
