#include <fmt/core.h>
#include <glib.h>

#include "pipeline/capture/login_limiter.h"
#include "pipeline/media/gst/owner.h"
#include "tests/pipeline/capture/capture_fixture.h"

namespace ocelli {
namespace {

using enum CameraState;

constexpr const char* password = "p@ss#1/%?";

std::string field(const std::string& header, const std::string& name) {
  const std::size_t at = header.find(' ' + name + '=');
  if (at == std::string::npos) return "";
  const std::size_t start = header.find_first_not_of('"', at + name.size() + 2);
  return header.substr(start, header.find_first_of("\",", start) - start);
}

struct RtspLoginTest : testing::CaptureFixture {
  ~RtspLoginTest() override {
    capture.reset();
    supervisor.reset();
    camera.reset();
  }

  bool correct(const Request& request) const {
    const std::string header = request.header("Authorization");
    if (!challenge.starts_with("Digest")) return header == "Basic YWRtaW46cEBzcyMxLyU/";
    const auto type = challenge.find("SHA-256") == std::string::npos ? G_CHECKSUM_MD5 : G_CHECKSUM_SHA256;
    const auto hash = [&](const std::string& text) {
      return std::string(gst::Owner<char>(g_compute_checksum_for_string(type, text.c_str(), -1)).get());
    };
    std::string nonces = field(header, "nonce");
    std::string secret = hash(fmt::format("admin:cam:{}", password));
    if (challenge.find("-sess") != std::string::npos)
      secret = hash(fmt::format("{}:{}:{}", secret, nonces, field(header, "cnonce")));
    if (challenge.find("qop") != std::string::npos)
      nonces += fmt::format(":{}:{}:auth", field(header, "nc"), field(header, "cnonce"));
    return field(header, "response") ==
           hash(fmt::format("{}:{}:{}", secret, nonces, hash(request.method + ':' + request.uri)));
  }

  MaybeReply guard(const Request& request) {
    if (request.method == "$") return std::nullopt;
    const auto refusal = [&](const std::string& more) {
      return Reply{401, fmt::format("WWW-Authenticate: {}\r\nWWW-Authenticate: {}, nonce=\"{}\"{}\r\n",
                                    in_vain, challenge, nonce, more)};
    };
    const std::string header = request.header("Authorization");
    if (header.empty()) return refusal("");
    if (!correct(request)) {
      ++failed_logins;
      return forbids ? Reply{403} : refusal(to_failure);
    }
    if (request.method == "SETUP") nonce = "second";
    if (header.starts_with("Digest") && field(header, "nonce") != nonce) return refusal(", stale=TRUE");
    return std::nullopt;
  }

  std::string guarded_camera() {
    return camera.emplace([this](const Request& request) { return guard(request); }).address();
  }

  // The failed logins of so many channels of one recorder, once each has failed in turn.
  int failed_logins_of_channels(int channels) {
    const std::string address = guarded_camera();
    supervisor.emplace(options);
    for (int i = 0; i < channels; ++i) {
      testing::Recorder heard;
      const auto opened = supervisor->open({"rtsp://" + address + "/live", "admin", "wrong"}, heard);
      EXPECT_EQ(heard.await_states(1).states, States{auth_failed});
    }
    supervisor.reset();
    return failed_logins;
  }

  std::string in_vain = "Basic realm=\"cam\"";  // offered, and not accepted
  std::string to_failure;
  bool forbids = false;  // a wrong password
  std::string challenge = "Digest realm=\"cam\"";
  std::string nonce = "first";
  std::atomic<int> failed_logins = 0;
};

struct RtspChallengeTest : RtspLoginTest, ::testing::WithParamInterface<const char*> {};

TEST_P(RtspChallengeTest, APasswordTypedRawInTheUriLogsIn) {
  challenge = GetParam();
  open({fmt::format("rtsp://admin:{}@{}/live", password, guarded_camera())});
  EXPECT_TRUE(camera->await("PLAY"));
  EXPECT_EQ(failed_logins, 0);
  EXPECT_EQ(recorder.record().states, States{});
}

INSTANTIATE_TEST_SUITE_P(Each, RtspChallengeTest,
                         ::testing::Values("Basic realm=\"cam\"", "Digest realm=\"cam\"",
                                           "Digest realm=\"cam\", qop=\"auth,auth-int\"",
                                           "Digest realm=\"cam\", algorithm=SHA-256, qop=\"auth\"",
                                           "Digest realm=\"cam\", algorithm=\"MD5-sess\", qop=auth",
                                           "Digest  realm = \"cam\" stale=\"FALSE\""));

TEST_F(RtspLoginTest, AWrongPasswordIsTriedOnce) {
  open({"rtsp://" + guarded_camera() + "/live", "admin", "wrong"});
  expect_failure(auth_failed, "refused the user or password");
  capture.reset();
  supervisor.reset();  // waits for the connection to close; CameraLinkTest shows when the next is made
  EXPECT_EQ(failed_logins, 1);
}

constexpr const char* sha256_challenge = "Digest realm=\"cam\", algorithm=SHA-256, nonce=\"first\"";

TEST_F(RtspLoginTest, BothHashesAreOfferedAndTheStrongerIsUsed) {
  in_vain = challenge + ", nonce=\"first\"";
  challenge += ", algorithm=SHA-256";
  open({"rtsp://" + guarded_camera() + "/live", "admin", password});
  EXPECT_TRUE(camera->await("PLAY"));
  EXPECT_EQ(failed_logins, 0);
}

TEST_F(RtspLoginTest, BothHashesAreOfferedButOnlyMd5IsAcceptedWhichCostsOneFailedLogin) {
  in_vain = sha256_challenge;
  open({"rtsp://" + guarded_camera() + "/live", "admin", password});
  ASSERT_TRUE(camera->await("PLAY"));
  camera->hang_up();
  ASSERT_TRUE(camera->await("PLAY", 2));
  EXPECT_EQ(failed_logins, 1);
}

TEST_F(RtspLoginTest, ARecorderThatOffersBothHashesSeesAWrongPasswordThreeTimes) {
  options.stall_timeout = Seconds(3);
  in_vain = sha256_challenge;
  EXPECT_EQ(failed_logins_of_channels(3), LoginLimiter::max_attempts);
}

TEST_F(RtspLoginTest, ARecorderThatForbidsAWrongPasswordSeesItThreeTimes) {
  options.stall_timeout = Seconds(3);
  forbids = true;
  EXPECT_EQ(failed_logins_of_channels(4), LoginLimiter::max_attempts);
}

TEST_F(RtspLoginTest, ACameraThatCallsAWrongPasswordStaleIsNotLocked) {
  to_failure = ", stale=TRUE";
  EXPECT_EQ(failed_logins_of_channels(1), 3);
}

TEST_F(RtspLoginTest, ACameraThatHangsUpAfterEachChallengeIsCalledAgain) {
  camera.emplace([this](const Request& request) {
    MaybeReply refusal = guard(request);
    if (refusal) refusal->hang_up = true;
    return refusal;
  });
  open({camera->uri(), "admin", password});
  EXPECT_TRUE(camera->await("PLAY"));
  EXPECT_EQ(recorder.record().states, States{});
}

TEST_F(RtspLoginTest, AKeepAliveIsSignedAgainWhenTheNonceHasExpired) {
  options.keep_alive = Seconds(0.01);
  std::atomic<bool> renewed = false;
  camera.emplace([&](const Request& request) -> MaybeReply {
    if (request.method == "GET_PARAMETER") nonce = "third";
    MaybeReply refusal = guard(request);
    if (request.method == "GET_PARAMETER" && !refusal) renewed = true;
    return refusal;
  });
  open({camera->uri(), "admin", password});
  EXPECT_TRUE(testing::eventually([&] { return renewed.load(); }));
  camera.reset();
}

TEST_F(RtspLoginTest, RefusedKeepAlivesNeitherEndTheSessionNorLockTheCamera) {
  options.keep_alive = Seconds(0.01);
  camera.emplace([this](const Request& request) {
    if (request.method == "GET_PARAMETER") {
      return MaybeReply({401, "WWW-Authenticate: Digest realm=\"cam\", nonce=\"second\"\r\n"});
    }
    return guard(request);
  });
  open({camera->uri(), "admin", password});
  ASSERT_TRUE(camera->await("GET_PARAMETER", 5));
  EXPECT_EQ(camera->requests("GET_PARAMETER")[4].header("Authorization"), "");
  EXPECT_EQ(recorder.record().states, States{});
}

TEST_F(RtspLoginTest, NoPasswordIsNoFailedLogin) {
  open({"rtsp://" + guarded_camera() + "/live"});
  expect_failure(auth_failed, "needs a user and password");
  EXPECT_EQ(failed_logins, 0);
}

}  // namespace
}  // namespace ocelli
