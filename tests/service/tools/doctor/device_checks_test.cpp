#include <gmock/gmock.h>

#include "pipeline/decode/software_decoder.h"
#include "service/tools/doctor/check.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/support/pretend_decoder_caps.h"

namespace ocelli::testing {
namespace {

using ::testing::ElementsAre;

// Claims to be a GPU, and decodes "in hardware" with the software decoder.
struct PretendGpu : WatchedDevice {
  PretendGpu() {
    claimed_info.kind = DeviceKind::cuda;
    claimed_info.decode_engines = 1;
    claimed_info.decoder_caps = pretend_decoder_caps({Codec::h264, Codec::h265});
    hardware_decoder = [](const StreamFormat& format) { return open_software_decoder(format); };
  }
  void collect(BatchResult& result) override {
    WatchedDevice::collect(result);
    spoil(result.frames.front());
  }
  std::function<void(FrameResult&)> spoil = [](FrameResult&) {};
};

std::vector<std::string> failures(const std::function<void(PretendGpu&)>& prepare) {
  const DeviceChoice cuda{DeviceKind::cuda};
  const auto open = [&](const DeviceChoice&) {
    auto gpu = std::make_unique<PretendGpu>();
    prepare(*gpu);
    return ChosenDevice{std::move(gpu)};
  };
  std::vector<std::string> names;
  for (const auto& check : check_devices({&cuda, 1}, false, open)) {
    if (check.verdict != Check::Verdict::ok) names.push_back(check.name);
  }
  return names;
}

TEST(Doctor, NamesWhatIsWrongWithAGpu) {
  EXPECT_THAT(failures([](PretendGpu&) {}), ElementsAre());
  EXPECT_THAT(failures([](PretendGpu& gpu) { gpu.spoil = [](FrameResult& frame) { frame.blobs.clear(); }; }),
              ElementsAre("kernels"));
  EXPECT_THAT(
      failures([](PretendGpu& gpu) { gpu.spoil = [](FrameResult& frame) { frame.edge_pixels = 0; }; }),
      ElementsAre("kernels"));
  EXPECT_THAT(failures([](PretendGpu& gpu) { gpu.claimed_info.no_hardware_decoding = "no libnvcuvid"; }),
              ElementsAre("hardware decoding"));
  EXPECT_THAT(failures([](PretendGpu& gpu) { gpu.claimed_info.decoder_caps = {}; }),
              ElementsAre("hardware decoding"));
  EXPECT_THAT(failures([](PretendGpu&) {
                throw Error(ErrorCode::resource_exhausted, "cannot pin 512 MiB of host memory");
              }),
              ElementsAre("locked memory"));
}

}  // namespace
}  // namespace ocelli::testing
