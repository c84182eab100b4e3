#include "pipeline/calibration/calibration_cache.h"

#include <gmock/gmock.h>

#include <fstream>

#include "tests/pipeline/resources/generators.h"
#include "tests/support/temp_dir.h"

namespace ocelli {
namespace {

const DeviceInfo gpu{DeviceKind::cuda, "GPU-12/34", "Some GPU", "580.1", 0, 7};

Calibration some_calibration() {
  Calibration calibration{.gpu = true,
                          .analysis = {{1e-6, 1 / 3e11}, 1, 2, 3, 4, {5, 6, 7, 8}, {9, 10, 11, 12}},
                          .link = {4.1e10, 1.5},
                          .session_limit = {288, true}};
  calibration.hardware[1] = DecodingCosts{{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  calibration.software[2] = DecodingCosts{.cpu_seconds = {0.1, 0.2}};
  return calibration;
}

class CalibrationCacheTest : public ::testing::Test {
 protected:
  testing::TempDir folder;
  CalibrationCache cache{folder / "new", gpu};
};

TEST_F(CalibrationCacheTest, GivesBackExactlyWhatWasStored) {
  EXPECT_FALSE(cache.load());
  cache.store(some_calibration());
  EXPECT_EQ(cache.load(), some_calibration());
}

TEST_F(CalibrationCacheTest, IgnoresThatOfAnotherDriverOrSetup) {
  cache.store(some_calibration());
  DeviceInfo updated = gpu;
  updated.driver = "590.0";
  EXPECT_FALSE(CalibrationCache(folder / "new", updated).load());
  DeviceInfo without_decoders = gpu;
  without_decoders.decode_engines = 0;
  EXPECT_FALSE(CalibrationCache(folder / "new", without_decoders).load());
}

TEST_F(CalibrationCacheTest, IgnoresAFileThatIsCutShortOrHasAByteChanged) {
  cache.store(some_calibration());
  std::ifstream file(cache.path());
  const std::string whole(std::istreambuf_iterator<char>(file), {});
  EXPECT_TRUE(rc::check([&] {
    std::string text = whole;
    const auto at = static_cast<std::size_t>(testing::any_between(0, static_cast<double>(text.size() - 1)));
    if (*rc::gen::arbitrary<bool>()) {
      text.resize(at);
    } else {
      text[at] ^= 1;
    }
    std::ofstream(cache.path()) << text;
    RC_ASSERT(!cache.load());
  }));
}

TEST_F(CalibrationCacheTest, SaysWhyItCannotWrite) {
  folder.write("new", "a file where the folder should be");
  EXPECT_THAT([&] { cache.store({}); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr(cache.path().string())));
}

}  // namespace
}  // namespace ocelli
