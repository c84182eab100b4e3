#include "bench/report/tables.h"

#include <fmt/core.h>

#include <algorithm>

namespace ocelli::bench {
namespace {

void remember(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

std::string camera_cell(const Records& records, const Key& key) {
  const auto cameras = find_value(records, key, "cameras");
  if (!cameras) return "- ";
  return fmt::format("{:.{}f}{}", *cameras, *cameras < 10 ? 1 : 0,
                     cameras < find_value(records, key, "cameras_by_time") ? '*' : ' ');
}

std::string camera_table(const Records& records, const std::string& variant, const char* title) {
  std::vector<std::string> rows;
  std::vector<std::string> sizes;
  for (const Record& record : records) {
    if (record.key.part != "cameras" || record.key.variant != variant) continue;
    remember(rows, record.key.row);
    remember(sizes, record.key.item);
  }
  if (rows.empty()) return "";
  std::string text = fmt::format("\nCameras at 25 fps, {} (* limited by memory, not time)\n{:16}", title, "");
  for (const std::string& size : sizes) text += fmt::format("{:>11} ", size);
  for (const std::string& row : rows) {
    text += fmt::format("\n{:16}", row);
    for (const std::string& size : sizes)
      text += fmt::format("{:>12}", camera_cell(records, {"cameras", row, size, variant}));
  }
  return text + "\n";
}

}  // namespace

std::string progress_line(const Record& record) {
  const Key& key = record.key;
  std::string text = key.part;
  for (const std::string& name : {key.row, key.item, key.variant}) text += name.empty() ? "" : " " + name;
  text += ":";
  if (record.error) text += record.failed() ? " FAILED:" : " unavailable:";
  for (const auto& [name, value] : record.values) {
    if (name == "seconds") text += fmt::format(" {:.3f} us", value * 1e6);
    if (name == "bytes_per_second") text += fmt::format(" {:.1f} GB/s", value / 1e9);
    if (name == "cameras" || name == "decoders") text += fmt::format(" {:.0f} {}", value, name);
  }
  return record.note.empty() ? text : text + " " + record.note;
}

std::string camera_tables(const Records& records) {
  return camera_table(records, "background", "background subtraction alone, gray") +
         camera_table(records, "whole", "whole analysis, NV12");
}

std::string target_table(const std::vector<Target>& targets) {
  std::string text = fmt::format("{:66}{:>8}{:>10}\n", "Target", "goal", "measured");
  int unmeasured = 0;
  for (const Target& target : targets) {
    if (target.measured) {
      text += fmt::format("{:66}{:8.2f}{:10.2f}  {}\n", target.name, target.goal, *target.measured,
                          target.verdict());
    } else {
      ++unmeasured;
    }
  }
  return text + fmt::format("{} of {} targets were not measured in this run.\n", unmeasured, targets.size());
}

}  // namespace ocelli::bench
