#include "service/outputs/sinks/known_labels.h"

#include <gtest/gtest.h>

#include "service/outputs/camera_reader.h"
#include "tests/service/parse_message.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

struct Listed final : CameraReader {
  v1::Camera camera(const std::string& /*id*/) const override { throw Error(ErrorCode::not_found, "gone"); }
  CameraPage cameras(const std::string& /*after_id*/, int /*limit*/) const override { return page; }
  std::future<FrameReport> next_frame(const std::string& /*id*/, PictureRequest /*pictures*/) override {
    return {};
  }

  CameraPage page;
};

TEST(KnownLabels, OutlastTheirCameraAndARestart) {
  const TempDir folder;
  Listed cameras;
  cameras.page.cameras.push_back(Text{"name: 'cameras/door' labels { key: 'site' value: 'north' }"});
  {
    const KnownLabels first(cameras, folder / "labels");
    ASSERT_TRUE(eventually([&] { return exists(folder / "labels"); }));
  }
  cameras.page = {};
  KnownLabels second(cameras, folder / "labels");
  EXPECT_TRUE(second.has("door", {{"site", "north"}}));
  EXPECT_FALSE(second.has("door", {{"site", "north"}, {"floor", ""}}));
  EXPECT_FALSE(second.has("gate", {{"site", "north"}}));
}

}  // namespace
}  // namespace ocelli::testing
