#include "service/api/search_request.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/scene/search/coding.h"
#include "service/api/requests.h"
#include "service/model/convert.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/object_classes.h"
#include "service/model/setting_options.h"

namespace ocelli {
namespace {

constexpr std::int64_t day_seconds = 86'400;
constexpr std::int64_t most_days = 366;
constexpr double most_min_duration_seconds = 3600;

std::string page_query(v1::SearchMomentsRequest request) {
  request.clear_page_size();
  request.clear_page_token();
  return "moments" + request.SerializeAsString();
}

std::vector<Polygon> polygons_of(const google::protobuf::RepeatedPtrField<v1::Area>& privacy) {
  v1::Analysis analysis;
  *analysis.mutable_privacy() = privacy;
  return to_settings(analysis).privacy;
}

// It obeys the rules of a camera's areas.
Polygon region_of(const v1::Area& region) try {
  google::protobuf::RepeatedPtrField<v1::Area> areas;
  *areas.Add() = region;
  return polygons_of(areas).at(0);
} catch (const InvalidSetting& error) {
  throw InvalidSetting("region" + error.path().substr(error.path().find(']') + 1),
                       std::string(error.what()).substr(error.path().size() + 1));
}

search::Period period_of(const v1::SearchMomentsRequest& request, UtcTime now) {
  const UtcTime end = request.has_end_time() ? to_time(request.end_time()) : now;
  search::Period period{.end = search::second_from(end)};
  period.start = period.end - day_seconds;
  if (request.has_start_time()) {
    const UtcTime start = to_time(request.start_time());
    if (start > end)
      throw InvalidSetting("start_time", "must not be after end_time, which is now by default");
    period.start = search::second_of(start);
  }
  // The two ends may have been rounded apart.
  if (period.end - period.start > most_days * day_seconds + 1)
    throw InvalidSetting("start_time", fmt::format("must be at most {} days before end_time", most_days));
  return {std::max<std::int64_t>(period.start, 0), std::max<std::int64_t>(period.end, 0)};
}

}  // namespace

search::Query query_of(const v1::SearchMomentsRequest& request, UtcTime now) {
  const double least = request.min_duration_seconds();
  if (std::isnan(least) || least < 0 || least > most_min_duration_seconds) {
    throw InvalidSetting("min_duration_seconds",
                         fmt::format("must be from 0 to {}, not {}", most_min_duration_seconds, least));
  }
  search::Query query;
  if (request.has_region()) query.region = region_of(request.region());
  query.period =
      request.page_token().empty() ? period_of(request, now) : rest_of_search(request, request.page_token());
  query.classes = to_classes(request.classes());
  query.least_seconds = static_cast<std::int64_t>(std::ceil(least));
  query.privacy.push_back({polygons_of(request.privacy())});
  query.limit = page_size(request.page_size());
  query.now = search::second_of(now);
  return query;
}

std::string search_page_token(const v1::SearchMomentsRequest& request, search::Period rest) {
  std::string position;
  search::put_number(position, rest.end);
  search::put_number(position, rest.end - rest.start);
  return page_token(page_query(request), position);
}

search::Period rest_of_search(const v1::SearchMomentsRequest& request, const std::string& token) {
  const std::string position = page_position(page_query(request), token);
  try {
    search::ByteReader reader(position);
    const auto end = reader.number(search::end_of_time);
    return {end - reader.number(std::min(end, most_days * day_seconds + 1)), end};
  } catch (const Error&) {
    throw InvalidSetting("page_token", "is malformed");
  }
}

google::protobuf::Timestamp timestamp_of(std::int64_t second) {
  google::protobuf::Timestamp timestamp;
  timestamp.set_seconds(second);
  return timestamp;
}

v1::SearchMomentsResponse::Gap to_gap(search::Period period) {
  v1::SearchMomentsResponse::Gap gap;
  *gap.mutable_start_time() = timestamp_of(period.start);
  *gap.mutable_end_time() = timestamp_of(period.end);
  return gap;
}

v1::Moment to_message(const search::Moment& moment) {
  v1::Moment message;
  *message.mutable_start_time() = timestamp_of(moment.period.start);
  *message.mutable_end_time() = timestamp_of(moment.period.end);
  *message.mutable_peak_time() = timestamp_of(moment.peak);
  message.set_peak_share(moment.peak_share);
  for (const search::Path& path : moment.paths) {
    auto& added = *message.add_paths();
    added.set_track(path.track);
    added.set_class_(to_proto_enum<v1::Object::Class>(path.kind));
    *added.mutable_points() = to_message(path.points).polygon();
  }
  return message;
}

}  // namespace ocelli
