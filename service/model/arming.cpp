#include "service/model/arming.h"

#include <fmt/core.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <set>

#include "pipeline/scene/arming.h"
#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

constexpr std::size_t max_labels = 32;  // as a camera has
constexpr std::chrono::years longest_command(100);

v1::Arming checked(const v1::Arming& given, UtcTime now) {
  v1::Arming arming;
  if (given.mode() == v1::Arming::SCHEDULED) {
    if (given.has_until()) throw InvalidSetting("arming.until", "is only for ARMED and DISARMED");
    return arming;
  }
  if (given.mode() != v1::Arming::ARMED && given.mode() != v1::Arming::DISARMED)
    throw InvalidSetting("arming.mode", "must be ARMED, DISARMED or SCHEDULED");
  arming.set_mode(given.mode());
  if (!given.has_until()) return arming;
  const UtcTime until = to_time(given.until());
  if (until <= now) throw InvalidSetting("arming.until", "has passed already");
  if (until > now + longest_command)
    throw InvalidSetting("arming.until", "is over 100 years away; leave it out for a command that lasts");
  *arming.mutable_until() = to_message(until);
  return arming;
}

}  // namespace

bool ArmingOrder::takes(const v1::Camera& camera) const {
  return std::ranges::all_of(labels, [&](const auto& wanted) {
    const auto label = camera.labels().find(wanted.first);
    return label != camera.labels().end() && label->second == wanted.second;
  });
}

std::string ArmingOrder::labels_text() const {
  std::vector<std::string> pairs;
  pairs.reserve(labels.size());
  for (const auto& [key, value] : labels) pairs.push_back(quote(fmt::format("{}={}", key, value)));
  return (pairs.size() == 1 ? "the label " : "all of the labels ") + join(pairs, ", ");
}

std::string ArmingOrder::outcome(const std::vector<std::string>& taken) const {
  constexpr std::size_t most_named = 10;
  const auto named = std::span(taken).first(std::min(taken.size(), most_named));
  const bool none = arming.mode() == v1::Arming::MODE_UNSPECIFIED;
  return fmt::format(
      "{}{}: {}{}", none ? "back on schedule" : lower_case(v1::Arming::Mode_Name(arming.mode())),
      arming.has_until() ? " until " + google::protobuf::util::TimeUtil::ToString(arming.until()) : "",
      join(named, ", "),
      taken.size() > most_named ? fmt::format(" and {} more", taken.size() - most_named) : "");
}

ArmingOrder order_of(const v1::ArmCamerasRequest& request, UtcTime now) {
  if (std::ranges::count(std::array{!request.cameras().empty(), !request.labels().empty(), request.all()},
                         true) != 1) {
    throw Error(ErrorCode::invalid_argument, "give exactly one of cameras, labels and all");
  }
  if (request.cameras_size() > ArmingOrder::max_ids) {
    throw InvalidSetting("cameras", fmt::format("must name at most {}, not {}; take more by a label",
                                                ArmingOrder::max_ids, request.cameras_size()));
  }
  if (request.labels().size() > max_labels) {
    throw InvalidSetting("labels",
                         fmt::format("must be at most {}, not {}", max_labels, request.labels().size()));
  }
  std::set<std::string> ids;
  for (const std::string& camera : request.cameras()) ids.insert(camera_id_of_either(camera));
  return {{ids.begin(), ids.end()},
          {request.labels().begin(), request.labels().end()},
          checked(request.arming(), now),
          request.validate_only()};
}

bool same_arming(const v1::Arming& a, const v1::Arming& b) {
  return to_command(a) == to_command(b);
}

void set_arming(const v1::Arming& arming, v1::Camera& camera) {
  if (arming.mode() == v1::Arming::MODE_UNSPECIFIED) return camera.clear_arming();
  *camera.mutable_arming() = arming;
}

std::optional<ArmingCommand> to_command(const v1::Arming& arming) {
  if (arming.mode() != v1::Arming::ARMED && arming.mode() != v1::Arming::DISARMED) return std::nullopt;
  return ArmingCommand{arming.mode() == v1::Arming::ARMED,
                       arming.has_until() ? to_time(arming.until()) : UtcTime::max()};
}

v1::Schedule as_schedule(const v1::ShapeSchedule& schedule) {
  v1::Schedule same;
  if (!same.ParseFromString(schedule.SerializeAsString())) throw InvalidSetting("schedule", "must be UTF-8");
  return same;
}

void show_armed(const Armed& armed, v1::Camera& camera) {
  if (const auto command = to_command(camera.arming()); !command || command->until <= UtcTime::clock::now())
    camera.clear_arming();
  camera.set_armed(armed.camera);
  // One whose settings cannot be used may have more.
  const v1::Analysis& analysis = camera.analysis();
  for (int i = 0; i < std::min(analysis.zones_size(), AnalysisSettings::max_shapes); ++i)
    (*camera.mutable_zones_armed())[analysis.zones(i).id()] = armed.zone(i);
  for (int i = 0; i < std::min(analysis.lines_size(), AnalysisSettings::max_shapes); ++i)
    (*camera.mutable_lines_armed())[analysis.lines(i).id()] = armed.line(i);
}

void show_armed(v1::Camera& camera) {
  Arming arming;
  arming.command(to_command(camera.arming()));
  const auto shapes = std::make_shared<AnalysisSettings>();
  try {
    arming.schedule(to_schedule(camera.schedule()));
    read_shapes(camera.analysis(), *shapes);
    validate(*shapes);
  } catch (const InvalidSetting&) {
    // Its state says what is wrong, and it must stay readable.
    *shapes = {};
  }
  show_armed(arming.at(UtcTime::clock::now(), shapes), camera);
}

}  // namespace ocelli
