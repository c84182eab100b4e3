#include "service/model/camera_fields.h"

#include "tests/service/failure.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

const std::string source = R"(uri: "rtsp://a.invalid/1?password=query" user: "u" password: "secret")";
const std::string analysis = " analysis { fps: 5 edges { low: 10 high: 20 } }";

std::string updated(const std::string& given, const std::string& mask = {}) {
  v1::Camera camera = Text{source + analysis};
  apply_update(Text{given}, Text{mask}, camera);
  return camera.ShortDebugString();
}

TEST(CameraFields, TakesOnlyInputAndShowsNoSecret) {
  const auto camera =
      accepted(Text{R"(uri: "rtsp://u:p@ss#1/%?@a.invalid/1?password=query" state: STREAMING etag: "x")"});
  EXPECT_EQ(camera.ShortDebugString(),
            R"(uri: "rtsp://a.invalid/1?password=query" user: "u" password: "p@ss#1/%?")");
  EXPECT_EQ(shown(camera).ShortDebugString(),
            R"(uri: "rtsp://a.invalid/1?password=***" user: "u" password_set: true)");
  EXPECT_THAT([] { accepted(Text{R"(uri: "rtsp://a.invalid/\r\nX: y")"}); },
              fails_with(ErrorCode::invalid_argument));
  EXPECT_THAT([] { accepted(Text{"uri: '" + std::string(3000, 'a') + "'"}); },
              fails_with(ErrorCode::invalid_argument, "longer"));
}

TEST(CameraFields, AnUpdateChangesWhatItsMaskNames) {
  EXPECT_EQ(updated("analysis { fps: 0 } motion: true"),
            source + " analysis { fps: 0 edges { low: 10 high: 20 } }");
  EXPECT_EQ(updated("user: 'x' analysis { edges { high: 30 } }",
                    "paths: ['analysis.edges.low', 'analysis.edges.high']"),
            source + " analysis { fps: 5 edges { high: 30 } }");
  EXPECT_EQ(updated("analysis { max_side: 0 }", "paths: ['analysis', 'state']"),
            source + " analysis { max_side: 0 }");
  EXPECT_EQ(updated("", "paths: 'analysis'"), source);
  EXPECT_THAT([] { updated("", "paths: 'analysis.egdes'"); },
              fails_with(ErrorCode::invalid_argument, "did you mean 'edges'"));
  EXPECT_THAT([] { updated("", "paths: 'uri.host'"); }, fails_with(ErrorCode::invalid_argument, "uri.host"));
  EXPECT_THAT([] { updated("", "paths: 'uri'"); }, fails_with(ErrorCode::invalid_argument, "uri is missing"));
}

TEST(CameraFields, SendingBackWhatWasReadLosesNoSecret) {
  EXPECT_EQ(updated(shown(Text{source + analysis}).DebugString(), "paths: '*'"), source + analysis);
  EXPECT_THAT([] { updated("uri: 'rtsp://a.invalid/2?password=***'"); },
              fails_with(ErrorCode::invalid_argument, "the secret itself"));
}

TEST(CameraFields, AStoredPasswordStaysWithItsHost) {
  EXPECT_EQ(updated("uri: 'rtsp://a.invalid/2'"),
            R"(uri: "rtsp://a.invalid/2" user: "u" password: "secret")" + analysis);
  for (const std::string uri : {"rtsp://b.invalid/1", "rtsp://a.invalid:555/1", "http://a.invalid/1"}) {
    EXPECT_THAT([&] { updated("uri: '" + uri + "'"); },
                fails_with(ErrorCode::failed_precondition, "another host"));
  }
  EXPECT_EQ(updated("uri: 'rtsp://v:new@b.invalid/'"),
            R"(uri: "rtsp://b.invalid/" user: "v" password: "new")" + analysis);
  EXPECT_EQ(updated("uri: 'rtsp://b.invalid/' password: ''"),
            R"(uri: "rtsp://b.invalid/" user: "u")" + analysis);
}

TEST(CameraFields, APasswordAndAPasswordFileReplaceEachOther) {
  v1::Camera camera = Text{source};
  apply_update(Text{"password_file: 'site'"}, {}, camera);
  EXPECT_FALSE(camera.has_password());
  EXPECT_THAT(
      [&] {
        v1::Camera copy = camera;
        apply_update(Text{"uri: 'rtsp://b.invalid/'"}, {}, copy);
      },
      fails_with(ErrorCode::failed_precondition, "another host"));
  apply_update(Text{"password: 'new'"}, {}, camera);
  EXPECT_EQ(camera.password_file(), "");
  EXPECT_THAT([] { updated("password: 'a' password_file: 'b'"); },
              fails_with(ErrorCode::invalid_argument, "together"));
  EXPECT_THAT([] { updated("tls { fingerprint: '00' }"); }, fails_with(ErrorCode::invalid_argument, "rtsps"));
}

TEST(CameraFields, ALoginInEitherUriMovesToItsFieldsAndTwoLoginsAreRefused) {
  const auto with = [](const std::string& analysed, const std::string& main) {
    return accepted(
        Text{"uri: 'rtsp://" + analysed + "a.invalid/2' main_uri: 'rtsp://" + main + "a.invalid/1'"});
  };
  for (const auto& camera :
       {with("", "u:p@"), with("u:p@", ""), with("u:p@", "u:%70@"), with("u@", "u:p@")}) {
    EXPECT_EQ(camera.ShortDebugString(),
              R"(uri: "rtsp://a.invalid/2" user: "u" password: "p" main_uri: "rtsp://a.invalid/1")");
  }
  for (const std::string other : {"u:q@", "v:p@", "v@"}) {
    EXPECT_THAT([&] { with("u:p@", other); }, fails_with(ErrorCode::invalid_argument, "another login"));
  }
}

TEST(CameraFields, AMainUriIsCheckedAsTheOtherIsAndNamesAnotherStream) {
  const auto refuses = [](const std::string& fields, const std::string& words) {
    EXPECT_THAT([&] { accepted(Text{fields}); }, fails_with(ErrorCode::invalid_argument, words)) << fields;
  };
  for (const std::string same : {"rtsp://a.invalid/1", "RTSP://u:p@A.invalid:554/1"})
    refuses("uri: 'rtsp://a.invalid/1' main_uri: '" + same + "'", "main_uri is the same stream");
  refuses("uri: '/a.mp4' main_uri: 'file:///a.mp4'", "main_uri is the same stream");
  refuses("uri: 'a.mp4' main_uri: 'ftp://a.invalid/'", "main_uri is wrong: unknown scheme");
  refuses("uri: 'a.mp4' main_uri: '" + std::string(3000, 'a') + "'", "main_uri is longer");
  const std::string pinned = " tls { fingerprint: '" + std::string(64, 'a') + "' }";
  refuses("uri: 'rtsps://a.invalid/2' main_uri: 'rtsp://a.invalid/1'" + pinned, "both uri and main_uri");
  EXPECT_NO_THROW(accepted(Text{"uri: 'rtsps://a.invalid/2' main_uri: 'rtsps://a.invalid/1'" + pinned}));
  EXPECT_NO_THROW(accepted(Text{"uri: 'rtsp://a.invalid/1' main_uri: 'rtsp://a.invalid:555/1'"}));
}

TEST(CameraFields, AStoredPasswordFollowsAMainUriOnlyToAHostThatItWasGivenFor) {
  for (const std::string secret : {"password: 'secret'", "password_file: 'site'"}) {
    v1::Camera camera = Text{"uri: 'rtsp://a.invalid/2' " + secret};
    const auto refuses = [&](const std::string& given) {
      v1::Camera copy = camera;
      EXPECT_THAT([&] { apply_update(Text{given}, {}, copy); },
                  fails_with(ErrorCode::failed_precondition, "another host"))
          << given;
    };
    for (const std::string uri :
         {"rtsp://b.invalid/1", "rtsp://u@b.invalid/1", "rtsp://a.invalid:555/1", "http://a.invalid:554/1"})
      refuses("main_uri: '" + uri + "'");
    apply_update(Text{"main_uri: 'rtsp://A.invalid:554/1'"}, {}, camera);
    refuses("main_uri: 'rtsp://b.invalid/1'");
    apply_update(Text{"main_uri: 'rtsp://b.invalid/1' " + secret}, {}, camera);
    apply_update(Text{"main_uri: 'rtsp://b.invalid/3'"}, {}, camera);
    refuses("uri: 'rtsp://c.invalid/2'");
    apply_update({}, Text{"paths: 'main_uri'"}, camera);
    refuses("main_uri: 'rtsp://b.invalid/1'");
    EXPECT_TRUE(shown(camera).password_set());
  }
  EXPECT_THAT(updated("main_uri: 'rtsp://v:new@b.invalid/'"), ::testing::HasSubstr(R"("v" password: "new")"));
}

TEST(CameraFields, ASecretInAMainUriIsHiddenAndKeptOnlyUnchanged) {
  const v1::Camera stored =
      Text{"uri: 'rtsps://a.invalid/2?token=one' main_uri: 'rtsps://a.invalid/1?token=two'"};
  const auto after = [&](const std::string& given, const std::string& mask = {}) {
    v1::Camera camera = stored;
    apply_update(Text{given}, Text{mask}, camera);
    return camera;
  };
  EXPECT_EQ(shown(stored).main_uri(), "rtsps://a.invalid/1?token=***");
  EXPECT_EQ(comparable(after(shown(stored).DebugString(), "paths: '*'")), comparable(stored));
  EXPECT_THAT([&] { after("main_uri: 'rtsps://b.invalid/1?token=***'"); },
              fails_with(ErrorCode::invalid_argument, "main_uri holds ***"));
  // The other URI's secret goes nowhere new.
  EXPECT_EQ(after("main_uri: 'rtsps://b.invalid/1'").uri(), stored.uri());
  const auto pinned = "uri: '" + stored.uri() + "' tls { fingerprint: '" + std::string(64, 'a') + "' } ";
  EXPECT_THAT([&] { after(pinned); }, fails_with(ErrorCode::failed_precondition, "another CA"));
  EXPECT_NO_THROW(after(pinned + "main_uri: '" + stored.main_uri() + "'"));
}

TEST(CameraFields, LabelsAreLimited) {
  const auto label = [](const std::string& key, const std::string& value) {
    return "labels { key: '" + key + "' value: '" + value + "' } ";
  };
  std::string many;
  for (int i = 0; i < 32; ++i) many += label(std::to_string(i), "v");
  EXPECT_NO_THROW(updated(many));
  for (const auto& labels : {many + label("more", "v"), label("", "v"), label("a=b", "v"), label("a", "\\n"),
                             label(std::string(64, 'k'), "v"), label("a", std::string(257, 'v'))}) {
    EXPECT_THAT([&] { updated(labels); }, fails_with(ErrorCode::invalid_argument, "labels"));
  }
}

}  // namespace
}  // namespace ocelli::testing
