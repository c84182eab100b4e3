#include "service/outputs/sinks/filter_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "service/model/event_kinds.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "vision/settings.h"

namespace ocelli {
namespace {

bool has_details(int type, std::string_view details) {
  return kind_of(static_cast<v1::Event::Type>(type)).details() == details;
}

// The setting that keeps every event of that type out, if one does.
const char* obstacle(const DeliveryOptions& options, int type) {
  const bool of_zone = has_details(type, "visit");
  const bool of_line = has_details(type, "crossing");
  const bool named = (of_zone && !options.zones.empty()) || (of_line && !options.lines.empty());
  if (!named && !options.zones.empty()) return "zones";
  if (!named && !options.lines.empty()) return "lines";
  return options.classes.empty() || of_zone || of_line || has_details(type, "motion") ? nullptr : "classes";
}

void check_shapes(const std::string& setting, const std::set<std::string>& ids, std::string_view details,
                  const std::vector<int>& types) {
  for (const std::string& id : ids) {
    try {
      check_id(id);
    } catch (const InvalidSetting& error) {
      throw InvalidSetting(setting, fmt::format("has {}, but an {}", quote(id), error.what()));
    }
  }
  if (!ids.empty() && std::ranges::none_of(types, [&](int type) { return has_details(type, details); }))
    throw InvalidSetting(setting, "has no effect, as types has none of their events");
}

void check_labels(const WantedLabels& labels) {
  constexpr std::size_t longest_key = 63;
  constexpr std::size_t longest_value = 256;
  for (const auto& [key, value] : labels) {
    if (!key.empty() && key.size() <= longest_key && key.find('=') == std::string::npos &&
        value.size() <= longest_value && printable(key + value) == key + value) {
      continue;
    }
    throw InvalidSetting("labels",
                         fmt::format("has {}, which no camera can have; write them as {{KEY: VALUE}}, "
                                     "in up to {} and {} printable bytes",
                                     quote(key), longest_key, longest_value));
  }
}

}  // namespace

void settle_filters(DeliveryOptions& options, const std::vector<int>& usual) {
  for (const int type : options.types) {
    if (const char* const setting = obstacle(options, type)) {
      throw InvalidSetting("types",
                           fmt::format("has {}, but {} lets no such event through; remove one of them",
                                       lower_case(v1::Event::Type_Name(type)), setting));
    }
  }
  if (options.types.empty()) {
    std::vector<int> all(v1::Event::Type_MAX);
    std::iota(all.begin(), all.end(), 1);
    options.types = usual.empty() ? all : usual;
    std::erase_if(options.types, [&](int type) { return obstacle(options, type) != nullptr; });
    if (options.types == all) options.types.clear();
  }
  check_shapes("zones", options.zones, "visit", options.types);
  check_shapes("lines", options.lines, "crossing", options.types);
  check_labels(options.labels);
}

}  // namespace ocelli
