#include "service/fleet/kube/client.h"

#include <nlohmann/json.hpp>

#include "service/fleet/kube/replies.h"
#include "tests/service/failure.h"
#include "tests/service/fleet/kube/mock_api.h"

namespace ocelli::kube {
namespace {

using testing::fails_with;
using testing::MockApi;
using Answers = std::vector<MockApi::Answer>;

const MockApi::Answer fine{200, R"({"metadata":{"name":"a"}})"};

TEST(KubeClient, NamesTheKindOfEachFailure) {
  const std::vector<std::pair<MockApi::Answer, ErrorCode>> cases = {
      {MockApi::failure(404), ErrorCode::not_found},
      {MockApi::failure(409, "AlreadyExists"), ErrorCode::already_exists},
      {MockApi::failure(409, "Conflict"), ErrorCode::conflict},
      {MockApi::failure(410, "Expired"), ErrorCode::conflict},
      {MockApi::failure(422), ErrorCode::invalid_argument},
      {MockApi::failure(403), ErrorCode::permission_denied},
      {MockApi::failure(500), ErrorCode::unavailable}};
  std::size_t next = 0;
  const MockApi api([&](const auto&) { return cases.at(next++).first; });
  Client client(api.cluster());
  for (const auto& each : cases)
    EXPECT_THAT([&] { client.get(leases, "a"); }, fails_with(each.second, "as told"));
}

TEST(KubeClient, TakesNothingForGoneOnTheWordOfAProxy) {
  const MockApi api(
      Answers{{404, "<html>no backend</html>"}, {302, "", {{"Location", "/elsewhere"}}}, {200, "{}"}});
  Client client(api.cluster());
  EXPECT_THAT([&] { client.get(secrets, "a"); }, fails_with(ErrorCode::unavailable, "404"));
  EXPECT_THAT([&] { client.get(secrets, "a"); }, fails_with(ErrorCode::unavailable, "302"));
  EXPECT_THAT([&] { client.list(leases, {}, {}); }, fails_with(ErrorCode::unavailable, "not a list"));
}

TEST(KubeClient, FindsNothingOnlyWhereTheServerSaysSo) {
  const MockApi api(Answers{fine, MockApi::failure(404), {404, "<html>no backend</html>"}});
  Client client(api.cluster());
  EXPECT_EQ(name_of(client.find(leases, "a")), "a");
  EXPECT_TRUE(client.find(leases, "a").is_null());
  EXPECT_THAT([&] { client.find(leases, "a"); }, fails_with(ErrorCode::unavailable));
}

TEST(KubeClient, KeepsNamesInTheirPlaceAndReusesItsConnection) {
  const MockApi api(Answers{fine});
  Client client(api.cluster());
  client.patch(leases, "a b?c", {{"x", 1}}, {.status = true, .dry_run = true});
  client.get(nodes, "n");
  client.remove(secrets, "s", "7", {.dry_run = true});
  for (const char* name : {"", "..", "a/status", "a%2Fb"})
    EXPECT_THAT([&] { client.get(secrets, name); }, fails_with(ErrorCode::invalid_argument));

  const auto calls = api.calls();
  ASSERT_EQ(calls.size(), 3U);
  EXPECT_EQ(calls[0].target,
            "/apis/coordination.k8s.io/v1/namespaces/video/leases/a%20b%3Fc/status?dryRun=All");
  EXPECT_EQ(calls[1].method + calls[1].target + calls[1].body, "GET/api/v1/nodes/n");
  EXPECT_THAT(calls[2].body, ::testing::HasSubstr(R"("dryRun":["All"])"));
  EXPECT_THAT(calls[2].body, ::testing::HasSubstr(R"("preconditions":{"resourceVersion":"7"})"));
  EXPECT_EQ(calls[0].port, calls[2].port);
}

TEST(KubeClient, FollowsARotatingTokenAndTriesARefusedOneOnceMore) {
  const MockApi api([&api](const MockApi::Call& call) {
    if (call.token == "Bearer first") api.set_token("second");
    return call.token == "Bearer second" ? fine : MockApi::failure(401);
  });
  Client client(api.cluster());
  EXPECT_EQ(name_of(client.get(leases, "a")), "a");
  api.set_token("");
  EXPECT_EQ(name_of(client.get(leases, "a")), "a");
  api.set_token("revoked");
  EXPECT_THAT([&] { client.get(leases, "a"); }, fails_with(ErrorCode::permission_denied));
  EXPECT_EQ(api.calls().size(), 5U);
}

TEST(KubeClient, WaitsAsRetryAfterSaysUnlessThatIsTooLong) {
  const MockApi api(Answers{{429, "", {{"Retry-After", "1"}}}, fine, {429, "", {{"Retry-After", "90"}}}});
  Client client(api.cluster(), {.call = Seconds(60)});
  const Instant start = since_boot();
  EXPECT_EQ(name_of(client.get(leases, "a")), "a");
  EXPECT_GE(since_boot() - start, Seconds(1));
  EXPECT_THAT([&] { client.get(leases, "a"); },
              ::testing::Throws<Throttled>(::testing::Property(&Throttled::wait, Seconds(90))));
  EXPECT_EQ(api.calls().size(), 3U);
}

TEST(KubeClient, GivesUpOnAServerThatHangs) {
  const MockApi api(Answers{{.hangs = true}});
  Client client(api.cluster(), {.call = Seconds(0.05)});
  EXPECT_THAT([&] { client.get(leases, "a"); }, fails_with(ErrorCode::unavailable, "in time"));
  EXPECT_THAT([&] { client.watch(leases, {}, "1", {}, {}); }, fails_with(ErrorCode::unavailable, "in time"));
}

TEST(WatchReader, ReadsTheSameWhereverTheStreamIsCut) {
  const std::string_view stream =
      R"({"type":"ADDED","object":{"metadata":{"name":"é\n","resourceVersion":"1"}}})"
      "\n\n"
      R"({"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"2"}}})"
      "\n{\"type\":\"DEL";
  for (std::size_t cut = 0; cut <= stream.size(); ++cut) {
    std::string seen;
    WatchReader reader(
        [&](Client::Change, const Json& object) { seen += name_of(object) + version_of(object); });
    reader.feed(stream.substr(0, cut));
    reader.feed(stream.substr(cut));
    EXPECT_EQ(seen, "é\n12");
  }
}

TEST(WatchReader, RefusesWhatIsNoEvent) {
  for (const std::string& line : {std::string("[]\n"), std::string(R"({"type":"ADDED","object":7})") + '\n',
                                  std::string(max_line_bytes + 1, ' ')}) {
    EXPECT_THAT([&] { WatchReader({}).feed(line); }, fails_with(ErrorCode::unavailable));
  }
}

}  // namespace
}  // namespace ocelli::kube
