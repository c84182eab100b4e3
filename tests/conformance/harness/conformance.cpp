#include "tests/conformance/harness/conformance.h"

#include <fmt/core.h>

#include <optional>

#include "tests/conformance/harness/oracle.h"
#include "tests/conformance/test_device.h"

namespace ocelli::testing {
namespace {

constexpr int failures_in_full = 4;
constexpr int failures_by_name = 16;

// Closes the device before the process starts to unload the libraries under it.
class DeviceEnvironment : public ::testing::Environment {
 public:
  Device* device() {
    if (!device_) device_ = open_test_device();
    return device_->get();
  }
  void TearDown() override { device_.reset(); }

 private:
  std::optional<std::unique_ptr<Device>> device_;
};

auto* const environment =
    static_cast<DeviceEnvironment*>(::testing::AddGlobalTestEnvironment(new DeviceEnvironment));

}  // namespace

void Conformance::SetUp() {
  if (!environment->device()) GTEST_SKIP() << "this machine does not have the device";
}

void Conformance::TearDown() {
  if (failed_ > failures_in_full)
    ADD_FAILURE() << failed_ << " of " << judged_ << " checks failed; next: " << unprinted_;
}

Device& Conformance::device() {
  return *environment->device();
}

void Conformance::expect_conforming(const std::vector<Script>& scripts) {
  std::vector<Oracle> oracles(scripts.size());
  play(device(), scripts, [&](std::size_t camera, std::size_t take, const FrameResult& result) {
    const Script& played = scripts[camera];
    std::string findings = oracles[camera].judge(played.takes[take], result);
    if (take + 1 == played.takes.size()) findings += oracles[camera].judge_mog2();
    expect_none(findings, fmt::format("{}, take {}", played.name, take));
  });
}

void Conformance::expect_none(const std::string& findings, const std::string& where) {
  ++judged_;
  if (findings.empty()) return;
  if (++failed_ <= failures_in_full) {
    ADD_FAILURE() << where << ":\n" << findings;
  } else if (failed_ <= failures_by_name) {
    unprinted_ += where + "; ";
  }
}

}  // namespace ocelli::testing
