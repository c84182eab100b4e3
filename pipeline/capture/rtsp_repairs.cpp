#include "pipeline/capture/rtsp_repairs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <sstream>

namespace ocelli {
namespace {

constexpr std::size_t max_description_bytes = 1 << 20;

}  // namespace

std::string confined_transport(std::string_view offered) {
  std::istringstream parameters{std::string(offered)};
  std::string kept;
  for (std::string parameter; std::getline(parameters, parameter, ';');) {
    const std::string lower = absl::AsciiStrToLower(parameter);
    if (absl::StrContains(lower, "source") || absl::StrContains(lower, "destination") ||
        absl::StrContains(lower, "cast"))
      continue;
    kept += kept.empty() ? parameter + ";unicast" : ';' + parameter;
  }
  return kept;
}

std::string with_whole_controls(std::string_view description, std::string base) {
  constexpr std::string_view attribute = "a=control:";
  std::istringstream lines{std::string(description)};
  std::string repaired;
  bool in_track = false;
  // A long base on thousands of lines would multiply the description's size.
  for (std::string line; std::getline(lines, line) && repaired.size() < max_description_bytes;) {
    in_track = in_track || line.starts_with("m=");
    if (line.starts_with(attribute)) {
      std::string control = line.substr(attribute.size());
      control.erase(control.find_last_not_of(" \r") + 1);
      if (absl::StrContains(control, "://")) {
        if (!in_track) base = control;
      } else if (in_track && !control.empty() && control != "*" && !control.starts_with('/')) {
        line.insert(attribute.size(), base.ends_with('/') ? base : base + '/');
      }
    }
    repaired += line + '\n';
  }
  return repaired;
}

}  // namespace ocelli
