#include "service/fleet/kube/mirror.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <mutex>

#include "service/fleet/kube/replies.h"
#include "tests/service/fleet/kube/mock_api.h"
#include "tests/service/fleet/kube/test_clock.h"
#include "tests/support/eventually.h"

namespace ocelli::kube {
namespace {

using ::testing::ElementsAre;
using testing::MockApi;
using Answer = MockApi::Answer;

std::string object(const char* name, int version) {
  return fmt::format(R"({{"metadata":{{"name":"{}","resourceVersion":"{}"}}}})", name, version);
}

Answer page(int version, const std::string& items, const char* next = "") {
  return {200, fmt::format(R"({{"metadata":{{"resourceVersion":"{}","continue":"{}"}},"items":[{}]}})",
                           version, next, items)};
}

std::string event(const char* type, const std::string& body) {
  return fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, body);
}

const Answer quiet_watch{.stays_open = true};

// A mirror of a server that answers by a script, and all that the mirror has said.
class Rig {
 public:
  explicit Rig(const std::vector<Answer>& script, Seconds call = Seconds(60))
      : api(script),
        client_(api.cluster(), {.call = call, .now = clock.reader()}),
        mirror_(client_, leases, {.labels = "a=b,c"},
                {[this](const auto& name, const Json& each) { note(name + version_of(each)); },
                 [this](const auto& name) { note("-" + name); },
                 [this](const auto& problem) { note(problem.empty() ? "current" : problem); }}) {}

  std::vector<std::string> first(std::size_t count) {
    std::vector<std::string> notes;
    testing::eventually([&] {
      const std::lock_guard lock(mutex_);
      return (notes = notes_).size() >= count;
    });
    notes.resize(count);
    return notes;
  }

  MockApi api;
  testing::TestClock clock;

 private:
  void note(const std::string& text) {
    const std::lock_guard lock(mutex_);
    notes_.push_back(text);
  }

  std::mutex mutex_;
  std::vector<std::string> notes_;
  Client client_;
  Mirror mirror_;
};

TEST(Mirror, ListsByPagesAndThenWatchesFromTheLatestBookmark) {
  const std::string changed = event("MODIFIED", object("a", 6));
  Rig rig({page(5, object("a", 1), "x+/="),
           page(5, object("b", 2)),
           {.chunks = {changed.substr(0, 20), changed.substr(20) + event("BOOKMARK", object("", 9))}},
           {.chunks = {event("DELETED", object("b", 10))}, .stays_open = true}});
  EXPECT_THAT(rig.first(5), ElementsAre("a1", "b2", "current", "a6", "-b"));
  const auto calls = rig.api.calls();
  ASSERT_EQ(calls.size(), 4U);
  EXPECT_EQ(calls[1]["continue"], "x+/=");
  EXPECT_EQ(calls[2]["resourceVersion"], "5");
  EXPECT_EQ(calls[3]["resourceVersion"], "9");
  EXPECT_EQ(calls[3]["allowWatchBookmarks"], "true");
  EXPECT_NE(calls[3]["timeoutSeconds"], "");
  for (const auto& call : calls) EXPECT_EQ(call["labelSelector"], "a=b,c");
}

TEST(Mirror, BeginsAgainWhenAContinueTokenHasExpired) {
  Rig rig(
      {page(5, object("a", 1), "x"), MockApi::failure(410, "Expired"), page(8, object("b", 2)), quiet_watch});
  EXPECT_THAT(rig.first(5), ElementsAre("a1", "Kubernetes: as told", "b2", "-a", "current"));
  EXPECT_EQ(rig.api.calls().at(2)["continue"], "");
}

TEST(Mirror, ListsAgainAfterGoneAsAStatusOrAsAnEvent) {
  const Answer gone = MockApi::failure(410, "Expired");
  Rig rig({page(5, object("a", 1) + "," + object("b", 2)),
           gone,
           page(7, object("a", 1) + "," + object("b", 6)),
           {.chunks = {event("ERROR", gone.body)}, .stays_open = true},
           page(9, object("b", 6)),
           quiet_watch});
  EXPECT_THAT(rig.first(8), ElementsAre("a1", "b2", "Kubernetes: as told", "b6", "current",
                                        "Kubernetes: as told", "-a", "current"));
  EXPECT_EQ(rig.api.calls().at(5)["resourceVersion"], "9");
}

TEST(Mirror, ReportsAQuietWatchOnAServerThatHasLostItsStoreAndErasesNothing) {
  Rig rig(
      {page(5, object("a", 1)), quiet_watch, MockApi::failure(500), page(5, object("a", 1)), quiet_watch});
  rig.first(2);
  rig.clock.advance(4);
  EXPECT_THAT(rig.first(4), ElementsAre("a1", "current", "Kubernetes: as told", "current"));
}

TEST(Mirror, ReportsAQuietWatchOnAServerThatHangs) {
  Rig rig({page(5, ""), quiet_watch, {.hangs = true}}, Seconds(0.05));
  rig.first(1);
  rig.clock.advance(4);
  EXPECT_THAT(rig.first(2), ElementsAre("current", "Kubernetes did not answer in time"));
}

TEST(Mirror, ListsAgainAfterItsProcessWasSuspended) {
  Rig rig({page(5, object("a", 1)), quiet_watch, page(9, ""), quiet_watch});
  rig.first(2);
  rig.clock.advance(20);
  EXPECT_THAT(rig.first(5), ElementsAre("a1", "current", "this process was suspended", "-a", "current"));
}

}  // namespace
}  // namespace ocelli::kube
