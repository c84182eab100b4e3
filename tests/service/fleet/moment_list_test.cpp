#include "service/fleet/api/moment_list.h"

#include "service/api/search_request.h"
#include "tests/service/failure.h"

namespace ocelli::fleet {
namespace {

using search::Period;
using ::testing::ElementsAre;
using testing::fails_with;

// Each searches its own record of the camera. One that has none does not answer.
class SearchingWorkers final : public Workers {
 public:
  Roster roster() override {
    Roster peers;
    for (const auto& [name, record] : records) peers[name].answers = record.has_value();
    return peers;
  }
  std::unique_ptr<Calls> calls() override { return std::make_unique<Searches>(*this); }

  std::map<std::string, std::optional<search::Sightings>> records;

 private:
  class Searches final : public Calls {
   public:
    explicit Searches(SearchingWorkers& workers) : workers_(workers) {}

    void start(const std::string& worker, const Message& message, Seconds /*limit*/) override {
      const auto& request = dynamic_cast<const v1::SearchMomentsRequest&>(message);
      const search::Query query = query_of(request, UtcTime::clock::now());
      const auto page = find_moments(query, [&](Period) { return *workers_.records.at(worker); });
      v1::SearchMomentsResponse reply;
      for (const auto& moment : page.moments)
        *reply.add_moments()->mutable_start_time() = timestamp_of(moment.period.start);
      for (const Period gap : page.not_watched) *reply.add_not_watched() = to_gap(gap);
      if (page.end < query.period.end)
        reply.set_next_page_token(search_page_token(request, {page.end, query.period.end}));
      arrivals_.push_back({worker, Arrival::Kind::reply, reply.SerializeAsString()});
      arrivals_.push_back({.server = worker});
    }
    void cancel(const std::string& /*worker*/) override {}
    std::optional<Arrival> next(Seconds /*limit*/) override { return arrivals_.at(given_++); }

   private:
    SearchingWorkers& workers_;
    std::vector<Arrival> arrivals_;
    std::size_t given_ = 0;
  };
};

search::Sightings record_of(std::vector<Period> watched, const std::vector<std::int64_t>& stirring) {
  search::Sightings record{std::move(watched)};
  for (const std::int64_t second : stirring) record.foreground.push_back({second, {1}});
  return record;
}

class MomentListTest : public ::testing::Test {
 protected:
  MomentListTest() {
    request.set_name("cameras/door");
    *request.mutable_start_time() = timestamp_of(0);
    *request.mutable_end_time() = timestamp_of(1000);
    workers.records["a"] = record_of({{100, 301}, {600, 700}}, {110, 120, 130, 300, 650});
    workers.records["b"] = record_of({{300, 500}}, {300, 400, 410});
  }

  // Each as a110, b300 ...
  std::vector<std::string> all(int page_size) {
    std::vector<std::string> moments;
    gaps = {};
    request.set_page_size(page_size);
    do {
      page = search_moments(workers, request, privacy);
      for (const auto& moment : page.moments())
        moments.push_back(moment.worker() + std::to_string(moment.start_time().seconds()));
      for (const auto& gap : page.not_watched())
        gaps.append({{{gap.start_time().seconds(), gap.end_time().seconds()}}});
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    gaps.tidy();
    return moments;
  }

  SearchingWorkers workers;
  v1::SearchMomentsRequest request;
  google::protobuf::RepeatedPtrField<v1::Area> privacy;
  v1::SearchMomentsResponse page;
  search::Sightings gaps;
};

TEST_F(MomentListTest, PagesOfAnySizeMakeOneListAndAGapIsWhatNoWorkerWatched) {
  for (int size = 1; size <= 9; ++size) {
    EXPECT_THAT(all(size), ElementsAre("a110", "a120", "a130", "a300", "b300", "b400", "b410", "a650"))
        << size;
    EXPECT_THAT(gaps.watched, ElementsAre(Period{0, 100}, Period{500, 600}, Period{700, 1000})) << size;
  }
}

TEST_F(MomentListTest, AWorkerThatDoesNotAnswerIsNamedAndItsTimeIsAGap) {
  workers.records["a"].reset();
  EXPECT_THAT(all(9), ElementsAre("b300", "b400", "b410"));
  EXPECT_THAT(page.unreachable(), ElementsAre("a"));
  EXPECT_THAT(gaps.watched, ElementsAre(Period{0, 300}, Period{500, 1000}));
  workers.records["b"].reset();
  EXPECT_THAT([&] { all(9); }, fails_with(ErrorCode::unavailable, "does not answer"));
}

}  // namespace
}  // namespace ocelli::fleet
