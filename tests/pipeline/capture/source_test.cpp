#include "pipeline/capture/source.h"

#include <glib.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "vision/error.h"

namespace ocelli {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Source, KnowsItsKindInAnyCase) {
  EXPECT_EQ(source_kind("RTSP://[::1]:554/a"), SourceKind::rtsp);
  EXPECT_EQ(source_kind("https://cam.example?action=stream"), SourceKind::http);
  EXPECT_EQ(source_kind("v4l2:///dev/video0"), SourceKind::v4l2);
  EXPECT_EQ(source_kind("file:///a.mp4"), SourceKind::file);
  EXPECT_EQ(source_kind("clips/12:30 door.mp4"), SourceKind::file);
}

TEST(Source, NamesWhatIsWrong) {
  for (const auto& [uri, fault] : {std::pair{"", "empty"},
                                   {"rtmp://cam/a", "unknown scheme 'rtmp'"},
                                   {"rtsp:/cam/a", "://"},
                                   {" rtsp://cam/a", "://"},
                                   {"rtsp:///a", "needs a host"},
                                   {"rtsp://cam:70000/a", "port"},
                                   {"rtsp://cam:/a", "port"},
                                   {"rtsp://[::1/a", "needs a host"},
                                   {"rtsp://cam/a b", "space"},
                                   {"rtsp://cam/a\r\nCSeq: 1", "line break"},
                                   {"file://a.mp4", "absolute path"}}) {
    const std::string_view input = uri;
    EXPECT_THAT([&] { source_kind(input); }, ThrowsMessage<Error>(HasSubstr(fault))) << uri;
  }
}

TEST(Source, APathIsDecodedOnlyInAUri) {
  EXPECT_EQ(source_path("file:///a%20b.mp4"), "/a b.mp4");
  EXPECT_EQ(source_path("file:///100%.mp4"), "/100%.mp4");
  EXPECT_EQ(source_path("a%20b.mp4"), "a%20b.mp4");
}

TEST(Source, CredentialsMoveToTheirFields) {
  const Source expected{"rtsp://cam:554/a", "admin", "p@ss#1/%?"};
  EXPECT_EQ(split_credentials({"rtsp://admin:p@ss#1/%?@cam:554/a"}), expected);
  EXPECT_EQ(split_credentials({"RTSP://admin:p%40ss%231%2F%25%3F@cam:554/a"}), expected);
  EXPECT_EQ(split_credentials({"rtsp://old:old@cam:554/a", "admin", "p@ss#1/%?"}), expected);
  EXPECT_EQ(split_credentials({"rtsp://a:p@s/s@cam/a"}), (Source{"rtsp://cam/a", "a", "p@s/s"}));
}

// Which is why finding the host is not left to it.
TEST(Source, GUriMisreadsAPasswordTypedRaw) {
  for (const char* uri : {"rtsp://admin:p/ss@cam/a", "rtsp://admin:p?ss@cam/a", "rtsp://admin:p#ss@cam/a"}) {
    EXPECT_FALSE(g_uri_is_valid(uri, G_URI_FLAGS_PARSE_RELAXED, nullptr)) << uri;
    EXPECT_EQ(split_credentials({uri}).uri, "rtsp://cam/a");
  }
}

TEST(Source, AnAtSignAfterTheHostIsNoSeparator) {
  EXPECT_EQ(split_credentials({"rtsp://cam:554/a@b"}), (Source{"rtsp://cam:554/a@b"}));
  EXPECT_EQ(split_credentials({"rtsp://u:p@cam.example/a@b"}), (Source{"rtsp://cam.example/a@b", "u", "p"}));
  EXPECT_EQ(split_credentials({"http://u:p@cam/a?to=x@y.example"}),
            (Source{"http://cam/a?to=x@y.example", "u", "p"}));
}

TEST(Source, RedactionHidesSecretsAndKeepsTheRest) {
  for (const auto& [uri, shown] :
       {std::pair{"rtsp://admin:p@ss#1/%?@cam/a", "rtsp://admin:***@cam/a"},
        {"rtsp://cam:554/a?channel=1", "rtsp://cam:554/a?channel=1"},
        {"rtsp://[::1]:554/a", "rtsp://[::1]:554/a"},
        {"http://cam/a?user=u&PassWord=x&n=1", "http://cam/a?user=u&PassWord=***&n=1"},
        {"rtsp://cam/user=u_password=x_channel=1", "rtsp://cam/user=u_password=***"},
        {"rtsp:/admin:x@cam", "rtsp:/admin:***@cam"},
        {"admin:x@cam/a", "admin:***@cam/a"},
        {"rtsp://admin:x", "rtsp://admin:***"},
        {"/clips/12:30@door.mp4", "/clips/12:30@door.mp4"}}) {
    EXPECT_EQ(redact_uri(uri), shown);
  }
}

TEST(Source, AWordThatOnlyLooksLikeASecretIsShown) {
  const std::string harmless = "rtsp://cam/a?videokeyframeinterval=30&KeyInt=2&signal=pal&passthrough=1";
  EXPECT_EQ(redact_uri(harmless), harmless);
  for (const std::string name : {"key", "apikey", "stream_key", "keyframekey", "bypassword", "designature"}) {
    EXPECT_EQ(redact_uri("rtsp://cam/a?" + name + "=x&n=1"), "rtsp://cam/a?" + name + "=***&n=1");
  }
}

TEST(Source, NoPasswordSurvivesRedaction) {
  const auto noise = rc::gen::container<std::string>(rc::gen::elementOf(std::string("@:/?#%&=[]. 1a")));
  EXPECT_TRUE(rc::check([&] {
    const std::string uri = "rtsp://admin:" + *noise + "HUSH" + *noise + "@cam/" + *noise;
    RC_ASSERT(redact_uri(uri).find("HUSH") == std::string::npos);
    RC_ASSERT(split_credentials({uri}).uri.starts_with("rtsp://"));
  }));
}

}  // namespace
}  // namespace ocelli
