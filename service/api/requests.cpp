#include "service/api/requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/media/profile.h"
#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/model/object_classes.h"
#include "service/model/setting_path.h"
#include "service/model/workload.h"

namespace ocelli {
namespace {

constexpr std::string_view camera_query = "cameras";

template <typename Request>
std::vector<std::string> named_cameras(const Request& request, int most = 10'000) {
  if (request.cameras_size() > most)
    throw InvalidSetting("cameras", fmt::format("must name at most {}", most));
  std::vector<std::string> ids;
  for (const auto& camera : request.cameras()) ids.push_back(camera_id_of_either(camera));
  return ids;
}

template <typename Request>
EventQuery filter_of(const Request& request) {
  const std::set<int> types(request.types().begin(), request.types().end());
  for (const int type : types) {
    if (type == v1::Event::TYPE_UNSPECIFIED || !v1::Event::Type_IsValid(type)) {
      throw InvalidSetting("types", fmt::format("has no value numbered {}", type));
    }
  }
  return {.cameras = named_cameras(request),
          .types = {types.begin(), types.end()},
          .classes = to_classes(request.classes()),
          .zones = shape_ids("zones", request.zones()),
          .lines = shape_ids("lines", request.lines())};
}

template <typename Request>
void read_times(const Request& request, EventQuery& query) {
  if (request.has_start_time()) query.start = to_time(request.start_time());
  if (request.has_end_time()) query.end = to_time(request.end_time());
  if (query.start && query.end && *query.start > *query.end) {
    throw InvalidSetting("start_time", "must not be after end_time");
  }
}

}  // namespace

int page_size(int requested) {
  constexpr int usual = 100;
  constexpr int largest = 1000;
  if (requested < 0) throw InvalidSetting("page_size", "must not be negative");
  return requested == 0 ? usual : std::min(requested, largest);
}

std::string camera_page_token(const std::string& after_id) {
  return page_token(camera_query, after_id);
}

std::string start_of_page(const v1::ListCamerasRequest& request) {
  return request.page_token().empty() ? "" : page_position(camera_query, request.page_token());
}

EventQuery query_of(const v1::ListEventsRequest& request) {
  auto query = filter_of(request);
  read_times(request, query);
  query.newest_first = request.newest_first();
  query.limit = page_size(request.page_size());
  return query;
}

EventQuery query_of(const v1::StreamEventsRequest& request) {
  return filter_of(request);
}

EventQuery query_of(const v1::DeleteEvidenceRequest& request) {
  EventQuery query{.limit = 1000};
  read_times(request, query);
  if (request.event_id().empty() == request.camera().empty()) {
    throw Error(ErrorCode::invalid_argument, "name either an event_id or a camera");
  }
  if (request.camera().empty() && (query.start || query.end)) {
    throw Error(ErrorCode::invalid_argument, "times go with a camera, and not with an event_id");
  }
  if (!request.camera().empty()) query.cameras = {camera_id_of_either(request.camera())};
  return query;
}

std::string page_query(const v1::ListEventsRequest& request) {
  auto unpaged = request;
  unpaged.clear_page_size();
  unpaged.clear_page_token();
  return "events" + unpaged.SerializeAsString();
}

Seconds heartbeat_of(const v1::StreamEventsRequest& request) {
  const Seconds interval(request.heartbeat_seconds());
  if (interval.count() != 0) require_interval("heartbeat_seconds", interval);
  return interval;
}

void require_interval(const char* field, Seconds interval) {
  if (std::isnan(interval.count()) || interval < poll_interval || interval > std::chrono::hours(1)) {
    throw InvalidSetting(field, fmt::format("must be from 0.1 to 3600, not {}", interval.count()));
  }
}

std::vector<std::string> cameras_of(const v1::StreamFramesRequest& request) {
  return named_cameras(request);
}

std::set<std::string> cameras_of(const v1::BatchGetThumbnailsRequest& request) {
  const auto ids = named_cameras(request, 1000);
  return {ids.begin(), ids.end()};
}

std::vector<std::string> cameras_of(const v1::GetCountsRequest& request) {
  return named_cameras(request);
}

std::set<std::string> shape_ids(const char* field,
                                const google::protobuf::RepeatedPtrField<std::string>& ids) {
  constexpr int most = 100;
  if (ids.size() > most) throw InvalidSetting(field, fmt::format("must name at most {}", most));
  for (int index = 0; index < ids.size(); ++index)
    within(fmt::format("{}[{}]", field, index), [&] { check_id(ids[index]); });
  return {ids.begin(), ids.end()};
}

double min_correlation_of(const v1::FindDuplicateCamerasRequest& request) {
  constexpr double usual = 0.95;
  const double threshold = request.has_min_correlation() ? request.min_correlation() : usual;
  if (std::isnan(threshold) || threshold <= 0 || threshold > 1) {
    throw InvalidSetting("min_correlation", fmt::format("must be above 0 and at most 1, not {}", threshold));
  }
  return threshold;
}

Workload workload_of(const v1::GetCapacityRequest& request, const StreamInfo& default_profile) {
  Workload workload{.stream = request.profile().empty() ? default_profile : parse_profile(request.profile()),
                    .analysis = within("analysis", [&] { return to_settings(request.analysis()); }),
                    .decoder = to_choice(request.decoder())};
  describe_evidence(request.main_profile(), request.evidence(), workload);
  return workload;
}

}  // namespace ocelli
