#include <limits>

#include "service/api/handlers.h"
#include "service/api/search_request.h"
#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/outputs/evidence/moment_evidence.h"
#include "service/store/search/search_record.h"

namespace ocelli {
namespace {

constexpr std::int64_t all_events = std::numeric_limits<std::int64_t>::max();
// The first events after a camera has left may be the ends of its own, which are dated by its last frame.
constexpr std::int64_t leaving_seconds = 10;

// Areas with which a camera has left cover the events up to a number, and so the record up to the time of the
// next. A camera that comes back logs its state before it has any frame.
search::Privacy in_time(const PastPrivacy& past, EventLog& log) {
  AnalysisSettings shapes;
  read_shapes(past.analysis, shapes);
  search::Privacy privacy{shapes.privacy};
  if (past.through == all_events) return privacy;
  for (const v1::Event& next : log.read({.after = past.through, .limit = 1}).events)
    privacy.until = next.time().seconds() + leaving_seconds;
  return privacy;
}

}  // namespace

v1::SearchMomentsResponse Handlers::search_moments(const v1::SearchMomentsRequest& request,
                                                   const Cancelled& cancelled) {
  const std::string camera = camera_id(request.name());
  search::Query query = query_of(request, UtcTime::clock::now());
  if (!node_.search().enabled())
    throw Error(ErrorCode::failed_precondition,
                "nothing is recorded for a search, as search.enabled is false");
  std::vector<PastPrivacy> privacy = node_.privacy(camera);
  for (const PastPrivacy& past : privacy) query.privacy.push_back(in_time(past, node_.events()));
  *privacy.emplace_back(PastPrivacy{.through = all_events}).analysis.mutable_privacy() = request.privacy();

  ListThrottle::Turn turn(lists_, cancelled);
  const auto pause = [&] { turn.pause(); };
  const search::Page page = node_.search().find(camera, query, pause);
  v1::SearchMomentsResponse response;
  for (const search::Period gap : page.not_watched) *response.add_not_watched() = to_gap(gap);
  if (page.end < query.period.end)
    response.set_next_page_token(search_page_token(request, {page.end, query.period.end}));
  if (page.moments.empty()) return response;

  MomentEvidence evidence(node_.events(), node_.evidence(), camera, std::move(privacy),
                          to_time(timestamp_of(page.moments.front().period.start)),
                          to_time(timestamp_of(page.moments.back().period.end)), pause);
  for (const search::Moment& moment : page.moments)
    evidence.add_to(*response.add_moments() = to_message(moment));
  return response;
}

}  // namespace ocelli
