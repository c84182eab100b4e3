#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "pipeline/capture/rtsp/description.h"
#include "pipeline/capture/rtsp/login.h"
#include "pipeline/capture/rtsp/message_reader.h"
#include "pipeline/capture/rtsp/rtcp.h"
#include "pipeline/capture/rtsp/srtp.h"
#include "tests/pipeline/capture/mock_camera.h"

namespace ocelli::rtsp {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

std::string frame(const std::string& payload, char ssrc = 7) {
  return testing::MockCamera::frame_of("\x80\x60\0\1\0\0\0\0\0\0\0"s + ssrc + payload);
}

// A frame's payload, or a message's status, session and body.
Texts items_in(const std::string& bytes, std::size_t piece = 1 << 20) {
  MessageReader reader;
  Texts items;
  std::string unread;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    unread += bytes.substr(at, piece);
    std::string_view input = unread;
    for (auto item = reader.next(input); item.index() != 0; item = reader.next(input)) {
      if (const auto* each = std::get_if<InterleavedFrame>(&item)) {
        items.emplace_back(each->packet.begin() + rtp::header_bytes, each->packet.end());
      } else {
        const Message& message = std::get<Message>(item);
        items.push_back(std::to_string(message.status).append(message.header("session")) + message.body);
      }
    }
    unread = std::string(input);
  }
  return items;
}

TEST(MessageReaderTest, ReadsTheSameHoweverTheBytesAreCut) {
  const std::string bytes = frame("a") + "R$$RTSP/1.0 200 OK\r\nSession: s\r\nContent-Length: 2\r\n\r\nb$" +
                            frame("RTSP/1.0 200 OK\r\n\r\n") + "\0\0"s + frame("c");
  for (std::size_t piece = 1; piece <= bytes.size(); ++piece) {
    EXPECT_THAT(items_in(bytes, piece), ElementsAre("a", "200sb$", "RTSP/1.0 200 OK\r\n\r\n", "c")) << piece;
  }
}

TEST(MessageReaderTest, AFrameComesBetweenTheLinesOfAReply) {
  EXPECT_THAT(items_in("RTSP/1.0 200 OK\r\n" + frame("a") + "Session: s\r\n\r\n"), ElementsAre("a", "200s"));
}

TEST(MessageReaderTest, AFrameCutsALineShort) {
  const std::string bytes = "<x>OPTIONS none</x>" + frame("a") + "RTSP/1.0 200 OK\r\nCSeq: 1" + frame("b\n") +
                            "2\r\nSession: s$\r\n\r\n";
  for (std::size_t piece = 1; piece <= bytes.size(); ++piece) {
    EXPECT_THAT(items_in(bytes, piece), ElementsAre("a", "b\n", "200s$")) << piece;
  }
}

TEST(MessageReaderTest, AStatusLineHasAShortVersionOrATab) {
  EXPECT_THAT(items_in("RTSP/1 200 OK\r\n\r\nRTSP/1.0\t404\r\n\r\n"), ElementsAre("200", "404"));
}

TEST(MessageReaderTest, AReplyLacksItsBlankLineOrItsBody) {
  EXPECT_THAT(items_in("RTSP/1.0 200 OK\r\nRTSP/1.0 400 Bad\r\nContent-Length: 90\r\n\r\n" + frame("a")),
              ElementsAre("200", "400", "a"));
}

TEST(MessageReaderTest, AnOverlongLineIsPassedOver) {
  const std::string start = "RTSP/1.0 200 OK\r\nServer: " + std::string(100'000, 'x');
  EXPECT_THAT(items_in(start + "\r\nSession: s\r\n\r\n", 1000), ElementsAre("200s"));
  EXPECT_THAT(items_in(start + frame("a"), 1000), ElementsAre("a"));
}

TEST(MessageReaderTest, GarbageThatLooksLikeALongFrameSwallowsNothing) {
  const std::string large(5000, 'x');
  EXPECT_THAT(items_in(frame("a") + "junk" + frame(large, 9).substr(0, 20) + frame(large)),
              ElementsAre("a", large));
}

TEST(MessageReaderTest, NoTextBetweenFramesCostsOne) {
  const auto garbage = rc::gen::container<std::string>(rc::gen::elementOf("$\0\1\r\n RTSP:a"s));
  EXPECT_TRUE(rc::check(
      [&] { RC_ASSERT(items_in(*garbage + frame("a") + *garbage + frame("b")) == (Texts{"a", "b"})); }));
}

TEST(DescriptionTest, ReadsMalformedLines) {
  const Description description = parse_description(
      "o=- IN IPV4\nc=IN \n\nnonsense\r a=Control: * \nm=VIDEO  0 RTP/AVP 96 \na=fmtp:96 x=1; y=2\n"
      "a=rtpmap: 96  H264/90000 \na=framerate:0S\na=framerate:25\na=control:t1\0"s);
  EXPECT_EQ(description.control, "*");
  ASSERT_EQ(description.sections.size(), 1U);
  const MediaSection& video = description.sections[0];
  EXPECT_EQ(video.media + ' ' + video.control + ' ' + video.track.attributes.at("framerate"), "video t1 25");
  ASSERT_EQ(video.track.formats.size(), 1U);
  const RtpFormat& format = video.track.formats[0];
  EXPECT_EQ(std::tie(format.payload_type, format.encoding, format.clock_rate, format.parameters),
            std::tuple(96, "H264", 90000, "x=1; y=2"));
}

TEST(DescriptionTest, TheLinesOfOneFormatDisagreeOnItsNumber) {
  const auto formats =
      parse_description("m=video 0 RTP/AVP 96\na=rtpmap:97 H265\na=fmtp:98 x=1").sections.at(0).track.formats;
  ASSERT_EQ(formats.size(), 3U);
  for (const RtpFormat& format : formats) EXPECT_EQ(format.encoding + format.parameters, "H265x=1");
}

TEST(DescriptionTest, TheBaseIsTheSessionsControlOrElseTheContentBase) {
  const std::string asked = "rtsp://a.invalid/live";
  EXPECT_EQ(base_uri(asked, "rtsp://a.invalid/b/", "rtsp://a.invalid/c"), "rtsp://a.invalid/c");
  EXPECT_EQ(base_uri(asked, "rtsp://a.invalid/b/", "*"), "rtsp://a.invalid/b/");
  EXPECT_EQ(base_uri(asked, "/b/", ""), "rtsp://a.invalid/b/");
  EXPECT_EQ(base_uri(asked, "a.invalid:554/b", ""), asked);
}

TEST(DescriptionTest, ATrackKeepsTheQueryThatNamesItsChannel) {
  const std::string base = "rtsp://a.invalid/live?channel=2";
  EXPECT_THAT(track_uris(base, base, "t1"),
              ElementsAre(base + "/t1", "rtsp://a.invalid/live/t1?channel=2", "rtsp://a.invalid/t1"));
  EXPECT_THAT(track_uris(base, base, "*"), ElementsAre(base));
  EXPECT_THAT(track_uris(base, base, ""), ElementsAre(base));
  EXPECT_EQ(track_uris(base, base, "/t1").at(0), "rtsp://a.invalid/t1");
  EXPECT_EQ(track_uris(base, base, "t?from=rtsp://b").at(0), base + "/t?from=rtsp://b");
}

TEST(LoginTest, TakesTheStrongestOfOneHeadersChallengesAndThenTheNextNonce) {
  Login login("user", "password");
  ASSERT_TRUE(login.should_retry(
      {401, "", {{"www-authenticate", R"(Basic realm="a, b", Digest realm="c \"d\"", nonce=first)"}}}));
  EXPECT_THAT(login.sign("PLAY", "*"), HasSubstr(R"(realm="c \"d\"", nonce="first")"));
  login.should_retry({200, "", {{"authentication-info", R"(nextnonce="second")"}}});
  EXPECT_THAT(login.sign("PLAY", "*"), HasSubstr(R"(nonce="second")"));
}

TEST(LoginTest, APasswordNeedsNoUser) {
  Login login("", "p");
  ASSERT_TRUE(login.should_retry({401, "", {{"www-authenticate", "Basic"}}}));
  EXPECT_EQ(login.sign("PLAY", "*"), "Basic OnA=");
}

TEST(RtcpTest, AReportCountsWhatWasLostAcrossTheWrap) {
  Rtcp rtcp(1);
  rtcp.count(as_packet("\x80\x60\xff\xff\0\0\0\0\0\0\0\7"s));
  rtcp.count(as_packet("\x80\x60\0\3\0\0\0\0\0\0\0\7"s));
  const auto report = rtcp.report({});
  EXPECT_EQ(read32(report, 0), 0x81C90007);
  EXPECT_EQ(read32(report, 8), 7U);
  EXPECT_EQ(read32(report, 12), 0xC0000003);  // three of four
  EXPECT_EQ(read32(report, 16), 0x00010003U);
}

// The key is that of RFC 3711, appendix B.3.
TEST(SrtpTest, DecryptsByAKeyInTheDescriptionAndRefusesAForgery) {
  Srtp srtp(key_from_crypto("1 AES_CM_128_HMAC_SHA1_80 inline:4fl6DT4Bi+DWT6MsBt5BOQ7Gda1Jiv7rtpYLOqvm|2^31")
                .value(),
            random_key());
  const std::string header = "\x80\x0f\x12\x34\xde\xca\xfb\xad\xca\xfe\xba\xbe";
  const std::string payload = "\x4e\x55\xdc\x4c\xe7\x99\x78\xd8\x8c\xa4\xd2\x15\x94\x9d\x24\x02";
  EXPECT_TRUE(srtp.decrypt(as_packet(header + payload + "0123456789")).empty());
  const Packet plain = srtp.decrypt(as_packet(header + payload + "\xb7\x8d\x6a\xcc\x99\xea\x17\x9b\x8d\xbb"));
  EXPECT_EQ(std::string(plain.begin(), plain.end()), header + std::string(16, '\xab'));

  const auto report = Rtcp(1).report({});
  EXPECT_EQ(srtp.encrypt(report).size(), report.size() + 14);  // its index and its tag
}

TEST(SrtpTest, ReadsTheKeyThatGStreamerWrites) {
  const SrtpKey ours = random_key();
  const auto read = key_from_mikey(key_management(ours, 7, "rtsp://a.invalid/"));
  ASSERT_TRUE(read);
  EXPECT_TRUE(gst_caps_is_equal(read->caps.get(), ours.caps.get()));
  EXPECT_THAT(read->rollovers, ElementsAre(std::pair(7, 0)));
}

TEST(SrtpTest, AKeyMessageWithAnUnknownPayloadIsRefused) {
  EXPECT_FALSE(key_from_mikey("mikey AQBjAAAAAAAAAAAAAAAAAA=="));
}

}  // namespace
}  // namespace ocelli::rtsp
