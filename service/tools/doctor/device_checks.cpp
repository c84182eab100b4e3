#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>

#include "pipeline/calibration/samples.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/resources/costs.h"
#include "service/model/device_list.h"
#include "service/tools/doctor/check.h"
#include "service/tools/figures.h"

namespace ocelli {
namespace {

using Verdict = Check::Verdict;

constexpr const char* driver_fix =
    "install an NVIDIA driver on which 'nvidia-smi' lists the GPU, run a container with '--gpus all', and "
    "use a build of Ocelli with CUDA; or choose --device cpu";
constexpr const char* gpu_fix =
    "look for Xid errors in 'dmesg' and for free memory in 'nvidia-smi'; update the driver, or restart the "
    "machine";

FrameResult analyse(Device& device, const FrameJob& job) {
  device.analyzer().submit({&job, 1}, Scope::whole_analysis);
  BatchResult batch;
  device.analyzer().collect(batch);
  return batch.frames.at(0);
}

// A second of an even background, and then a frame with a bright box on it.
FrameResult analyse_box(Device& device, Box box, const AnalysisSettings& settings) {
  constexpr int learning_frames = 25;
  const FrameLayout layout{small_sample};
  const auto model = device.analyzer().create_model(ModelShape::of(layout.size, settings));
  const auto slot = device.ring(Memory::host).acquire(layout);
  const auto frame = slot.view();
  const auto time_of = [](int index) { return MediaTime(std::chrono::milliseconds(40) * index); };
  std::fill_n(frame.data, layout.bytes(), 128);
  for (int i = 0; i < learning_frames; ++i) analyse(device, {model.get(), &settings, frame, time_of(i)});
  for (int y = box.y; y < box.y + box.height; ++y) std::fill_n(frame.luma(y) + box.x, box.width, 230);
  return analyse(device, {model.get(), &settings, frame, time_of(learning_frames)});
}

// The first picture of a sample. One from hardware comes back through the device, as it lies there.
Image decode_sample(Device& device, Codec codec, DecoderChoice choice) {
  Image image;
  const auto take = [&](const DecodedPicture& picture, FrameRing& ring) {
    if (!image.empty()) return;
    const auto slot = ring.acquire(picture.layout());
    picture.copy_to(slot.view());
    const AnalysisSettings settings;
    const auto model = device.analyzer().create_model(ModelShape::of(picture.layout().size, settings));
    image = analyse(device, {model.get(), &settings, slot.view(), {}, {.source = true}}).pictures->source;
  };
  RoutedDecoder decoder(device, choice);
  for (const auto& access_unit : calibration_sample(codec, small_sample)) decoder.decode(access_unit, take);
  decoder.flush(take);
  const auto view = std::as_const(image).view();
  if (view.layout.size != small_sample ||
      std::equal(view.luma() + 1, view.luma() + small_sample.width, view.luma())) {
    throw Error(ErrorCode::damaged, fmt::format("the {} sample gave no proper picture", to_string(codec)));
  }
  return image;
}

std::string titles_of(std::span<const Codec> codecs) {
  std::string titles;
  for (const Codec& codec : codecs) {
    if (!titles.empty()) titles += &codec == &codecs.back() ? " and " : ", ";
    titles += traits_of(codec)->title;
  }
  return titles;
}

Check check_software_decoding(Device& device) {
  const std::string name = "software decoding";
  try {
    for (const Codec codec : calibrated_codecs) decode_sample(device, codec, DecoderChoice::software);
    return {name, Verdict::ok, "decoded " + titles_of(calibrated_codecs)};
  } catch (const Error& error) {
    return {
        name, Verdict::failed, error.what(),
        "install gstreamer1.0-libav and gstreamer1.0-plugins-base, -good and -bad; if they are there, remove "
        "~/.cache/gstreamer-1.0"};
  }
}

Check check_hardware_decoding(Device& device) {
  const std::string name = "hardware decoding";
  if (const auto& lack = device.info().no_hardware_decoding; !lack.empty()) {
    return {name, Verdict::failed, lack,
            "install the driver's libnvcuvid; in a container, set "
            "NVIDIA_DRIVER_CAPABILITIES=compute,video,utility"};
  }
  try {
    std::vector<Codec> taken;
    for (const Codec codec : calibrated_codecs) {
      if (!device.info().decoder_caps.takes({.size = small_sample, .codec = codec})) continue;
      taken.push_back(codec);
      const auto hardware = decode_sample(device, codec, DecoderChoice::hardware);
      const auto software = decode_sample(device, codec, DecoderChoice::software);
      if (same_pixels(hardware.view(), software.view())) continue;
      return {name, Verdict::failed, fmt::format("its {} picture differs from software's", to_string(codec)),
              gpu_fix};
    }
    if (taken.empty())
      return {name, Verdict::failed, "the driver offers none of " + titles_of(calibrated_codecs), gpu_fix};
    return {name, Verdict::ok, "decoded " + titles_of(taken) + " exactly as software does"};
  } catch (const Error& error) {
    return {name, Verdict::failed, error.what(), gpu_fix};
  }
}

// It only reads. Changing these takes a reload of the driver, which is for the machine's owner to decide.
Check check_driver_settings() {
  constexpr const char* settings =
      "RMDebugOverridePerRunlistChannelRam=1;RMIncreaseRsvdMemorySizeMB=1024;RMDisableChIdIsolation=0x1;"
      "RmGspFirmwareHeapSizeMB=256";
  std::ifstream file("/proc/driver/nvidia/params");
  bool given = false;
  for (std::string line; std::getline(file, line);)
    given |= line.find("RMDebugOverridePerRunlistChannelRam") != std::string::npos;
  return {"decoder limit", Verdict::ok,
          fmt::format(
              "the driver allows a few hundred decoders for all processes, and {} are assumed; for over 200 "
              "streams on Ampere, Ada and Hopper, NVIDIA's DeepStream guide loads it with "
              "NVreg_RegistryDwords=\"{}\"{}",
              assumed_decoder_limit, settings, given ? ", and it has the first of these" : "")};
}

std::string lock_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  return "the limit is " +
         (limit.rlim_cur == RLIM_INFINITY ? "off" : cli::bytes(static_cast<double>(limit.rlim_cur)));
}

// NVIDIA's driver may pin more than the limit, so only trying tells.
Check check_locked_memory(Device& device) {
  const auto pinned = static_cast<double>(device.ring(Memory::host).block().size());
  const auto detail =
      device.info().kind == DeviceKind::cuda ? "pinned " + cli::bytes(pinned) : "the CPU needs none";
  return {"locked memory", Verdict::ok, detail + "; " + lock_limit()};
}

Check failure_to_open(const Error& error) {
  if (std::string_view(error.what()).find("cannot pin") == std::string_view::npos ||
      error.code() != ErrorCode::resource_exhausted) {
    return {"driver", Verdict::failed, error.what(),
            error.code() == ErrorCode::unavailable || error.code() == ErrorCode::failed_precondition
                ? driver_fix
                : gpu_fix};
  }
  return {"locked memory", Verdict::failed, error.what() + ("; " + lock_limit()),
          "raise it with 'ulimit -l unlimited', LimitMEMLOCK=infinity or '--ulimit memlock=-1', or lower "
          "engine.ring_mebibytes"};
}

Check check_kernels(Device& device) {
  const std::string name = "kernels";
  const char* const fix = device.info().kind == DeviceKind::cuda
                              ? gpu_fix
                              : "install Ocelli again, and test the machine's memory";
  AnalysisSettings settings;
  settings.max_side = small_sample.width / 2;
  constexpr Box shrunk{100, 50, 40, 30};
  constexpr int area = shrunk.width * shrunk.height;
  constexpr int outline = 2 * (shrunk.width + shrunk.height);
  // The mask and the edges both cut corners.
  const auto near = [](int pixels, int exact) { return std::abs(pixels - exact) <= exact / 20; };
  try {
    const auto result = analyse_box(device, {200, 100, 80, 60}, settings);
    if (result.blobs.size() != 1 || result.blobs.front().box != shrunk ||
        !near(result.foreground_pixels, area) || !near(result.edge_pixels, outline)) {
      return {name, Verdict::failed,
              fmt::format(
                  "a test picture gave {} with {} pixels and {} edge pixels, not 1 box with about {} and {}",
                  cli::counted(result.blobs.size(), "blob"), result.foreground_pixels, result.edge_pixels,
                  area, outline),
              fix};
    }
    return {name, Verdict::ok, "found the moving box in a test picture, and its edges"};
  } catch (const Error& error) {
    return {name, Verdict::failed, error.what(), fix};
  }
}

}  // namespace

std::vector<Check> check_devices(std::span<const DeviceChoice> choices, bool every_gpu,
                                 const DeviceOpener& open_device) {
  std::vector<ChosenDevice> devices;
  try {
    devices = open_devices(choices, every_gpu, open_device);
  } catch (const Error& error) {
    return {failure_to_open(error)};
  }
  std::vector<Check> checks;
  for (const auto& chosen : devices) {
    Device& device = *chosen.device;
    const bool gpu = device.info().kind == DeviceKind::cuda;
    const bool missed = !gpu && !choices.front().kind;
    checks.push_back(
        {"driver", missed ? Verdict::warning : Verdict::ok, chosen.explanation, missed ? driver_fix : ""});
    checks.push_back(check_locked_memory(device));
    checks.push_back(check_kernels(device));
    if (gpu) checks.push_back(check_hardware_decoding(device));
  }
  if (std::ranges::any_of(devices,
                          [](const auto& chosen) { return chosen.device->info().decode_engines > 0; }))
    checks.push_back(check_driver_settings());
  checks.push_back(check_software_decoding(*devices.front().device));
  return checks;
}

}  // namespace ocelli
