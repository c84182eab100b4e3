#include "service/model/names.h"
#include "tests/service/failure.h"
#include "tests/service/test_node.h"

namespace ocelli::testing {
namespace {

using ::testing::ElementsAre;

void log_events(TestNode& test, int count, const std::string& camera = "a") {
  for (int i = 0; i < count; ++i)
    test.log.append({.camera = camera, .time = std::chrono::system_clock::now()});
  test.log.flush();
}

TEST(Handlers, AnswerEveryCallOfTheProto) {
  const TestNode test;
  for (const Method* method : methods()) EXPECT_TRUE(test.api->handles(*method)) << method->name();
}

TEST(Handlers, PagesCamerasWithoutRepeatsWhileTheyChange) {
  TestNode test;
  for (const char* id : {"c", "a", "b"}) test.add(id);
  const auto first = test.api->list_cameras(Text{"page_size: 2"});
  EXPECT_EQ(first.total_size(), 3);
  ASSERT_EQ(first.cameras_size(), 2);
  test.api->delete_camera(Text{"name: 'cameras/a'"});
  const auto token = "page_token: '" + first.next_page_token() + "'";
  const auto second = test.api->list_cameras(Text{token});
  ASSERT_EQ(second.cameras_size(), 1);
  EXPECT_EQ(second.cameras(0).name(), "cameras/c");
  EXPECT_EQ(second.next_page_token(), "");
  EXPECT_THAT([&] { test.api->list_events(Text{token}); },
              fails_with(ErrorCode::invalid_argument, "page_token"));
}

TEST(Handlers, AnEtagChangesWithTheCameraAndValidationChangesNothing) {
  TestNode test;
  const auto etag = test.add("a").etag();
  const auto update = "camera { name: 'cameras/a' etag: '" + etag + "' analysis { fps: 2 } }";
  EXPECT_EQ(test.api->update_camera(Text{update + "validate_only: true"}).analysis().fps(), 2);
  test.api->delete_camera(Text{"name: 'cameras/a' validate_only: true"});
  test.api->create_camera(Text{"camera_id: 'b' camera { uri: 'walk.mp4' } validate_only: true"});
  EXPECT_EQ(test.api->update_camera(Text{"camera { name: 'cameras/a' uri: 'walk.mp4' }"}).etag(), etag);
  EXPECT_EQ(test.store.load().size(), 1U);

  const auto camera = test.api->update_camera(Text{update});
  EXPECT_NE(camera.etag(), etag);
  EXPECT_EQ(camera.effective_analysis().fps(), 2);
  EXPECT_EQ(camera.effective_analysis().max_side(), AnalysisSettings().max_side);
  EXPECT_THAT([&] { test.api->update_camera(Text{update}); }, fails_with(ErrorCode::conflict));
}

TEST(Handlers, PagesEventsInEitherDirection) {
  TestNode test;
  log_events(test, 5);
  for (const bool newest_first : {false, true}) {
    v1::ListEventsRequest request = Text{"page_size: 2 cameras: 'cameras/a'"};
    request.set_newest_first(newest_first);
    std::vector<std::int64_t> seen;
    do {
      const auto page = test.api->list_events(request);
      for (const auto& event : page.events()) seen.push_back(event_sequence(event.id()));
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    EXPECT_THAT(seen, newest_first ? ElementsAre(5, 4, 3, 2, 1) : ElementsAre(1, 2, 3, 4, 5));
  }
}

TEST(Handlers, ASubscriberFarBehindGetsEveryEventOfItsCamerasInOrder) {
  TestNode test;
  log_events(test, 3);
  std::int64_t expected = 4;
  ReplyStream<v1::StreamEventsResponse> subscriber;
  subscriber.subscribed = [&] {
    log_events(test, 700);
    log_events(test, 5, "other");
    test.api->end_streams();
  };
  subscriber.send = [&](const auto& reply) { return reply.event().id() == event_id(expected++); };
  EXPECT_THAT([&] { test.api->stream_events(Text{"cameras: 'a'"}, subscriber); },
              fails_with(ErrorCode::unavailable, "stopping"));
  EXPECT_EQ(expected, 704);
}

TEST(Handlers, AGapPastRetentionIsReported) {
  TestNode test({.max_count = 2});
  log_events(test, 10);
  std::vector<std::string> replies;
  ReplyStream<v1::StreamEventsResponse> subscriber;
  subscriber.send = [&](const auto& reply) {
    replies.push_back(reply.has_event() ? reply.event().id() : std::to_string(reply.missed_events()));
    return replies.size() < 3;
  };
  test.api->stream_events(Text{"after_event_id: '" + event_id(3) + "'"}, subscriber);
  EXPECT_THAT(replies, ElementsAre("5", event_id(9), event_id(10)));
  EXPECT_THAT([&] { test.api->stream_events(Text{"after_event_id: '" + event_id(11) + "'"}, subscriber); },
              fails_with(ErrorCode::not_found));
}

TEST(Handlers, ASubscriberThatStopsReadingIsToldWhatItMissed) {
  TestNode test({.max_count = 10});
  std::int64_t received = 0;
  std::int64_t missed = 0;
  ReplyStream<v1::StreamEventsResponse> subscriber;
  subscriber.subscribed = [&] { log_events(test, 1); };
  subscriber.send = [&](const auto& reply) {
    missed += reply.missed_events();
    if (reply.has_event() && ++received == 1) log_events(test, 1000);
    return reply.event().id() != event_id(1001);
  };
  test.api->stream_events({}, subscriber);
  EXPECT_EQ(std::pair(received, missed), std::pair(11L, 990L));
}

TEST(Handlers, AHeartbeatMovesTheTokenPastEventsOfOtherCameras) {
  TestNode test({.max_count = 2});
  std::vector<std::string> tokens;
  ReplyStream<v1::StreamEventsResponse> subscriber;
  subscriber.send = [&](const auto& reply) {
    EXPECT_FALSE(reply.has_event());
    tokens.push_back(reply.resume_token());
    if (tokens.size() == 1) log_events(test, 2, "other");
    return tokens.back() != test.log.runs().token(2);
  };
  test.api->stream_events(Text{"cameras: 'a' heartbeat_seconds: 0.1"}, subscriber);

  log_events(test, 2);
  for (const auto& [token, missed] : {std::pair(tokens.front(), 2), {tokens.back(), 0}}) {
    v1::StreamEventsResponse first;
    subscriber.send = [&](const auto& reply) {
      first = reply;
      return false;
    };
    test.api->stream_events(Text{"cameras: 'a' resume_token: '" + token + "'"}, subscriber);
    EXPECT_EQ(first.missed_events(), missed);
    EXPECT_EQ(first.event().id(), missed == 0 ? event_id(3) : "");
  }
  EXPECT_THAT([&] { test.api->stream_events(Text{"heartbeat_seconds: -1"}, subscriber); },
              fails_with(ErrorCode::invalid_argument, "heartbeat_seconds"));
}

}  // namespace
}  // namespace ocelli::testing
