#include "service/tools/download.h"

#include <glib.h>

#include "pipeline/base/text_file.h"
#include "tests/service/failure.h"
#include "tests/service/fleet/kube/mock_api.h"

namespace ocelli::testing {
namespace {

namespace fs = std::filesystem;
using Answers = std::vector<MockApi::Answer>;

class Download : public ::testing::Test {
 protected:
  Download() { g_setenv("no_proxy", "*", TRUE); }

  // "abc", the first example in FIPS 180.
  static PinnedFile abc_at(const std::string& url) {
    return {url, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad", 3};
  }

  TempDir folder;
};

TEST_F(Download, FollowsARedirectAndFetchesOnlyWhatIsNotInPlace) {
  const MockApi server(Answers{{302, "moved for good", {{"Location", "/there"}}}, {200, "abc"}});
  const auto file = abc_at(server.cluster().server + "/here");
  const auto target = folder / "new/folder/model";
  EXPECT_TRUE(download(file, target));
  EXPECT_EQ(read_text_file(target, 10), "abc");
  EXPECT_NE(status(target).permissions() & fs::perms::others_read, fs::perms::none);
  EXPECT_FALSE(download(file, target));
  EXPECT_EQ(server.calls().size(), 2U);

  folder.write("new/folder/model", "abd");
  EXPECT_TRUE(download(abc_at("file://" + folder.write("copy", "abc").string()), target));
  EXPECT_EQ(read_text_file(target, 10), "abc");
}

TEST_F(Download, ABadOneNamesItsCauseAndChangesNothing) {
  const auto target = folder.write("model", "old");
  const TempDir elsewhere;
  const auto local = "file://" + elsewhere.write("copy", "abc").string();
  for (const auto& [answer, code, words] : std::vector<std::tuple<MockApi::Answer, ErrorCode, std::string>>{
           {{200, "abd"}, ErrorCode::damaged, "its SHA-256 is a52d159f"},
           {{200, "ab"}, ErrorCode::damaged, "it has 2 bytes, not the expected 3"},
           {{.chunks = {"abc", "d"}, .stays_open = true}, ErrorCode::damaged, "more than the expected 3"},
           {{404, "no such file here"}, ErrorCode::unavailable, "404"},
           {{302, "", {{"Location", local}}}, ErrorCode::unavailable, "Protocol"},
           {{.hangs = true}, ErrorCode::unavailable, "too slow"}}) {
    const MockApi server(Answers{answer});
    const Seconds patience(answer.hangs ? 1 : 60);
    EXPECT_THAT([&] { download(abc_at(server.cluster().server), target, patience); },
                fails_with(code, words));
  }
  EXPECT_EQ(read_text_file(target, 10), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  EXPECT_THAT([&] { download(abc_at(local), folder.path()); },
              fails_with(ErrorCode::unavailable, "not a plain file"));
}

}  // namespace
}  // namespace ocelli::testing
