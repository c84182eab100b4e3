#include "tests/pipeline/capture/capture_fixture.h"

namespace ocelli {
namespace {

using enum CameraState;

struct HttpConnectionTest : testing::CaptureFixture {
  void connect(const Reply& reply, const std::string& credentials = "") {
    open({"http://" + credentials + camera.emplace([=](const Request&) { return reply; }).address() +
          "/video"});
  }
};

TEST_F(HttpConnectionTest, PlaysPartsWithoutALengthAndWithAnOddBoundary) {
  scene = testing::busy_scene({161, 91});
  connect({200, "Content-Type: multipart/x-mixed-replace; boundary=--declared\r\n"});
  ASSERT_TRUE(camera->await("GET"));
  for (const AccessUnit& unit : clip(4, Codec::mjpeg)) {
    camera->send("--other\r\nContent-Type: image/jpeg\r\n\r\n" +
                 std::string(unit.bytes.begin(), unit.bytes.end()) + "\r\n");
  }
  const auto units = recorder.await_units(3).units;
  EXPECT_EQ(units.at(0).format->size, (Size{161, 91}));
  EXPECT_LT(testing::distance(testing::decode_units(units).at(2).image.view(), scene.frame(2).view()), 3);
  camera->hang_up();
  EXPECT_EQ(recorder.await_states(2).states, (States{streaming, offline}));
}

TEST_F(HttpConnectionTest, SaysThatAPageIsNoStream) {
  connect({200, "Content-Type: text/html\r\n", "<html>\n<body>Welcome</body>\n</html>\n"});
  expect_failure(offline, "not an MJPEG stream");
}

TEST_F(HttpConnectionTest, AWrongPasswordIsTriedOnce) {
  connect({401, "WWW-Authenticate: Basic realm=\"cam\"\r\n", "no"}, "admin:wrong@");
  expect_failure(auth_failed, "refused the user or password");
  EXPECT_EQ(std::ranges::count_if(camera->requests("GET"),
                                  [](const Request& r) { return !r.header("Authorization").empty(); }),
            1);
}

TEST_F(HttpConnectionTest, SaysThatThePathIsWrong) {
  connect({404, "", "no"});
  expect_failure(offline, "no stream at this path");
}

TEST_F(HttpConnectionTest, SuspectsThePathOfABadRequest) {
  connect({400, "", "no"});
  expect_failure(offline, "status 400, which often means a wrong path");
}

}  // namespace
}  // namespace ocelli
