#include "service/model/device_list.h"

#include "tests/service/failure.h"

namespace ocelli::testing {
namespace {

std::vector<DeviceChoice> parse(const std::vector<std::string>& texts) {
  return parse_devices(texts, 3, {});
}

TEST(DeviceList, ReadsListsInAnyCase) {
  const auto choices = parse({"CUDA:1, cuda", "cpu"});
  ASSERT_EQ(choices.size(), 3U);
  EXPECT_EQ(choices[0].kind, DeviceKind::cuda);
  EXPECT_EQ(choices[0].gpu, 1);
  EXPECT_EQ(choices[1].gpu, 3);
  EXPECT_EQ(choices[2].kind, DeviceKind::cpu);
  EXPECT_FALSE(parse({"Auto"}).at(0).kind);
}

TEST(DeviceList, RefusesWhatIsNoDevice) {
  for (const char* text : {"", "gpu", "cuda:", "cuda:-1", "cuda:64", "cpu,", "auto,cpu"}) {
    EXPECT_THAT([&] { parse({text}); }, fails_with(ErrorCode::invalid_argument)) << text;
  }
}

}  // namespace
}  // namespace ocelli::testing
