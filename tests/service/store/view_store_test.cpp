#include "service/store/view_store.h"

#include <gtest/gtest.h>

#include "tests/support/temp_dir.h"

namespace ocelli {
namespace {

TEST(ViewStore, KeepsTheViewOfACameraThatLeftOnlyForThatCameraAndForADay) {
  const testing::TempDir folder;
  {
    ViewStore views(folder.path());
    for (const std::string camera : {"back", "reborn", "late", "never"}) {
      views.arrive(camera, "first");
      folder.write(camera + ".view", "a view");
      views.leave(camera);
    }
  }
  const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(25);
  last_write_time(folder / "never.view", long_ago);
  ViewStore views(folder.path());
  views.arrive("back", "first");
  views.arrive("reborn", "second");
  last_write_time(folder / "late.view", long_ago);
  views.arrive("late", "first");

  EXPECT_TRUE(exists(folder / "back.view"));
  for (const char* file : {"reborn.view", "late.view", "never.view", "never.identity"})
    EXPECT_FALSE(exists(folder / file)) << file;
}

}  // namespace
}  // namespace ocelli
