#include "service/fleet/api/moment_list.h"

#include <algorithm>

#include "service/api/search_request.h"
#include "service/fleet/api/positions.h"

namespace ocelli::fleet {
namespace {

using search::Period;
using Response = v1::SearchMomentsResponse;

constexpr Seconds search_limit{30};

std::int64_t start_of(const v1::Moment& moment) {
  return moment.start_time().seconds();
}

// The parts of `gaps` that this worker did not watch either.
std::vector<Period> still_unwatched(const std::vector<Period>& gaps, const Response& reply) {
  std::vector<Period> shared;
  for (const Period gap : gaps) {
    for (const auto& own : reply.not_watched()) {
      const Period both{std::max(gap.start, own.start_time().seconds()),
                        std::min(gap.end, own.end_time().seconds())};
      if (both.start < both.end) shared.push_back(both);
    }
  }
  return shared;
}

}  // namespace

Response search_moments(Workers& workers, const v1::SearchMomentsRequest& request,
                        const google::protobuf::RepeatedPtrField<v1::Area>& privacy) {
  const search::Query query = query_of(request, UtcTime::clock::now());
  v1::SearchMomentsRequest forwarded = request;
  forwarded.clear_page_token();
  *forwarded.mutable_start_time() = timestamp_of(query.period.start);
  *forwarded.mutable_end_time() = timestamp_of(query.period.end);
  forwarded.mutable_privacy()->MergeFrom(privacy);
  query_of(forwarded, {});  // there may be too many areas now

  // One that has stopped still has its volume.
  std::map<std::string, v1::SearchMomentsRequest> requests;
  for (const auto& entry : workers.roster()) requests[entry.first] = forwarded;
  auto answers = ask_each<Response>(workers, requests, search_limit);
  if (answers.replies.empty() && !answers.failures.empty()) throw Error(answers.failures.begin()->second);

  // The page ends where the shortest of the workers' pages does, or sooner if it is full.
  std::int64_t end = query.period.end;
  std::vector<v1::Moment> moments;
  for (auto& [worker, reply] : answers.replies) {
    if (!reply.next_page_token().empty())
      end = std::min(end, rest_of_search(forwarded, reply.next_page_token()).start);
    for (v1::Moment& moment : *reply.mutable_moments()) {
      moment.set_worker(worker);
      for (v1::Event& event : *moment.mutable_events()) make_fleet_event(worker, event);
      moments.push_back(std::move(moment));
    }
  }
  std::ranges::stable_sort(moments, {}, start_of);
  // Two workers' moments of the same second cannot be on different pages.
  if (moments.size() > query.limit)
    end = std::min(end, std::max(start_of(moments[query.limit]), start_of(moments.front()) + 1));

  Response response;
  for (v1::Moment& moment : moments) {
    if (start_of(moment) < end) *response.add_moments() = std::move(moment);
  }
  std::vector<Period> gaps{{query.period.start, end}};
  for (const auto& entry : answers.replies) gaps = still_unwatched(gaps, entry.second);
  for (const Period gap : gaps) *response.add_not_watched() = to_gap(gap);
  for (const auto& entry : answers.failures) response.add_unreachable(entry.first);
  if (end < query.period.end)
    response.set_next_page_token(search_page_token(request, {end, query.period.end}));
  return response;
}

}  // namespace ocelli::fleet
