#include "service/model/model_choice.h"

#include "cpu/device.h"
#include "tests/service/failure.h"
#include "tests/support/temp_dir.h"
#include "tests/support/tiny_network.h"

namespace ocelli::testing {
namespace {

using ::testing::HasSubstr;

class OpenWithModel : public ::testing::Test {
 protected:
  // On a device that fails in this way if it is given a network.
  static OpenedDevices open(const ModelChoice& model, std::optional<ErrorCode> failure = {}) {
    const DeviceChoice cpu{.kind = DeviceKind::cpu, .options = {.ring_bytes = 1 << 20, .threads = 1}};
    return open_with_model({&cpu, 1}, false, model, [&](const DeviceChoice& choice) {
      if (choice.options.network && failure) throw Error(*failure, "libcudnn cannot be loaded");
      return ChosenDevice{cpu::open_device(choice.options)};
    });
  }

  TempDir folder;
  std::filesystem::path tiny = folder.write("tiny.onnx", tiny_model());
};

TEST_F(OpenWithModel, SaysWhyThereIsNoneUnlessNoneWasWanted) {
  const auto with = open({tiny});
  EXPECT_EQ(with.devices.at(0).device->detector()->info().model, "tiny.onnx");
  EXPECT_EQ(with.no_model, "");
  EXPECT_EQ(open(choose_model("None")).no_model, "");
  EXPECT_THAT(open({.asked_for = false}).no_model, HasSubstr("ocelli model fetch"));
}

TEST_F(OpenWithModel, OnlyAModelThatNobodyNamedIsGivenUpForWantOfALibrary) {
  const auto without = open({tiny, false}, ErrorCode::unsupported);
  EXPECT_EQ(without.devices.at(0).device->detector(), nullptr);
  EXPECT_THAT(without.no_model, HasSubstr("tiny.onnx is not used: libcudnn"));

  EXPECT_THAT([&] { open(choose_model(tiny), ErrorCode::unsupported); },
              fails_with(ErrorCode::unsupported, "libcudnn"));
  EXPECT_THAT([&] { open({tiny, false}, ErrorCode::resource_exhausted); },
              fails_with(ErrorCode::resource_exhausted));
  EXPECT_THAT([&] { open({folder.write("cut.onnx", tiny_model().substr(0, 100)), false}); },
              fails_with(ErrorCode::damaged, "cut.onnx"));
}

}  // namespace
}  // namespace ocelli::testing
