#include "service/transport/http/file_reply.h"

#include <gmock/gmock.h>

#include "service/model/byte_range.h"

namespace ocelli::testing {
namespace {

class FileReplyTest : public ::testing::Test {
 protected:
  // As "STATUS LENGTH BODY", or only the status of a refusal.
  std::string get(const HttpHeaders& headers, const std::string& verb = "GET") {
    std::string reply;
    const auto begin = [&](int status, const HttpHeaders& head, std::int64_t length) {
      reply = std::to_string(status) + " " + std::to_string(length) + " ";
      sent = head;
    };
    const auto write = [&](std::string_view bytes) {
      reply += bytes;
      return true;
    };
    try {
      send_file({.verb = verb, .headers = headers}, std::bind_front(&FileReplyTest::read, this), options,
                {.write = write, .gone = [] { return false; }, .begin_file = begin});
    } catch (const HttpError& refusal) {
      sent = refusal.headers;
      return std::to_string(refusal.status);
    }
    return reply;
  }

  std::string header(const std::string& name) const {
    return sent.contains(name) ? sent.find(name)->second : "";
  }

  void read(const v1::ByteRange& range, const FileParts& parts) {
    const std::string file = "0123456789";
    auto [position, end] = bytes_within(range, std::ssize(file));
    v1::ReadEvidenceResponse part;
    part.set_size_bytes(std::ssize(file));
    part.set_etag("v1");
    do {
      part.set_offset(position);
      part.set_data(file.substr(position, std::min<std::int64_t>(4, end - position)));
      position += std::ssize(part.data());
      alter(part);
    } while (parts.send(part) && position < end);
  }

  FileOptions options;
  std::function<void(v1::ReadEvidenceResponse&)> alter = [](v1::ReadEvidenceResponse&) {};
  HttpHeaders sent;
};

TEST_F(FileReplyTest, SendsTheRangeThatIsAskedFor) {
  EXPECT_EQ(get({}), "200 10 0123456789");
  EXPECT_EQ(get({{"range", "bytes=2-7"}}), "206 6 234567");
  EXPECT_EQ(header("Content-Range"), "bytes 2-7/10");
  EXPECT_EQ(get({{"range", "bytes=7-"}}), "206 3 789");
  EXPECT_EQ(get({{"range", "BYTES=9-99999999999999999999999"}}), "206 1 9");
  EXPECT_EQ(get({{"range", "bytes=-3"}}), "206 3 789");
  EXPECT_EQ(get({{"range", "bytes=-30"}}), "206 10 0123456789");
  EXPECT_EQ(get({{"range", "bytes=2-7"}}, "HEAD"), "200 10 ");
}

TEST_F(FileReplyTest, RefusesAnEmptyRangeAndIgnoresAMalformedOne) {
  for (const char* range : {"bytes=10-", "bytes=-0", "bytes=99999999999999999999999-"}) {
    EXPECT_EQ(get({{"range", range}}), "416") << range;
    EXPECT_EQ(header("Content-Range"), "bytes */10");
  }
  for (const char* range :
       {"bytes=5-2", "bytes=-", "bytes=a-", "bytes=1-x", "bytes=0-1,4-5", "frames=1-2", "bytes=--1"}) {
    EXPECT_EQ(get({{"range", range}}), "200 10 0123456789") << range;
  }
}

TEST_F(FileReplyTest, GivesNoRangeOfAnotherVersion) {
  EXPECT_EQ(get({{"range", "bytes=8-"}, {"if-range", "\"v1\""}}), "206 2 89");
  for (const char* other : {"\"v0\"", "W/\"v1\"", "Sun, 01 Mar 2026 08:30:00 GMT"}) {
    EXPECT_EQ(get({{"range", "bytes=80-"}, {"if-range", other}}), "200 10 0123456789") << other;
  }
  EXPECT_EQ(get({{"if-match", "\"v0\", \"v1\""}}), "200 10 0123456789");
  EXPECT_EQ(get({{"if-match", "\"v0\""}}), "412");
  EXPECT_EQ(get({{"if-none-match", "\"v1\""}}), "304 10 ");
  options.version = "v0";
  EXPECT_EQ(get({{"range", "bytes=8-"}}), "412");
}

TEST_F(FileReplyTest, StopsAtAPartThatDoesNotFollowTheOneBefore) {
  alter = [](v1::ReadEvidenceResponse& part) { part.set_etag(part.offset() > 0 ? "v2" : "v1"); };
  EXPECT_EQ(get({}), "200 10 0123");
  alter = [](v1::ReadEvidenceResponse& part) { part.set_offset(0); };
  EXPECT_EQ(get({{"range", "bytes=2-7"}}), "206 6 ");
}

TEST_F(FileReplyTest, NoNameCanEndAHeader) {
  alter = [](v1::ReadEvidenceResponse& part) { part.set_file_name("a\"\r\nb.mp4"); };
  get({});
  EXPECT_EQ(header("Content-Disposition"), "inline; filename=\"a%22%0D%0Ab.mp4\"");
}

}  // namespace
}  // namespace ocelli::testing
