#include "pipeline/simulator/rtsp_request.h"

#include <gtest/gtest.h>

#include <vector>

#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::string_literals;

TEST(RtspRequest, IsFoundBetweenRtcpPacketsHoweverTheBytesArrive) {
  const std::string report = "$\1\0\10\r\n\r\n$abc"s;
  const std::string all =
      report +
      "SETUP rtsp://a/cam1 RTSP/1.0\r\ncseq:  7\r\n"
      "Transport: RTP/AVP;unicast;Client_Port=5000-5001,RTP/AVP/TCP;interleaved=2\r\n\r\n" +
      report + "\r\nSET_PARAMETER * RTSP/1.0\nCSeq: 8\nContent-Length: 6\n\nPLAY\n\n" + report;
  for (std::size_t step = 1; step <= all.size(); ++step) {
    std::vector<RtspRequest> requests;
    std::string unread;
    for (std::size_t at = 0; at < all.size(); at += step) {
      std::string_view input = unread.append(all, at, step);
      while (const auto request = take_request(input)) requests.push_back(*request);
      unread.erase(0, unread.size() - input.size());
    }
    ASSERT_EQ(requests.size(), 2U) << step;
    EXPECT_EQ(unread, "");
    EXPECT_EQ(requests[0].uri, "rtsp://a/cam1");
    EXPECT_EQ(requests[0].sequence, 7);
    EXPECT_EQ(requests[0].transport_number("client_port"), 5000);
    EXPECT_EQ(requests[0].transport_number("interleaved"), std::nullopt);
    EXPECT_EQ(requests[1].method, "SET_PARAMETER");
    EXPECT_EQ(requests[1].sequence, 8);
  }
}

TEST(RtspRequest, OneWithoutAnEndIsRefused) {
  for (const char* start : {"OPTIONS ", "OPTIONS * RTSP/1.0\r\nContent-Length: 100000\r\n\r\n"}) {
    const std::string text = start + std::string(20'000, 'a');
    std::string_view input = text;
    EXPECT_THROW(take_request(input), Error);
  }
}

}  // namespace
}  // namespace ocelli
