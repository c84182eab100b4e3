#include "service/tools/inventory/camera_sheet.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ocelli/v1/config.pb.h"
#include "service/model/text.h"
#include "service/tools/inventory/columns.h"

namespace ocelli {
namespace {

using ListedCamera = v1::Config::ListedCamera;

constexpr std::size_t max_title_rows = 100;
constexpr std::size_t max_title_bytes = 1 << 16;
constexpr std::size_t max_columns = 1000;

struct Layout {
  char separator = ',';
  std::size_t headings_row = 0;
};

// The separator is the one with which some row near the top reads as headings.
Layout find_layout(std::string_view text, const std::string& source) {
  for (const char separator : {',', ';', '\t', '|'}) {
    const auto top = parse_csv(text.substr(0, max_title_bytes), separator).rows;
    for (std::size_t row = 0; row < std::min(top.size(), max_title_rows); ++row) {
      if (top[row].size() <= max_columns && holds_headings(top[row])) return {separator, row};
    }
  }
  throw Error(ErrorCode::invalid_argument,
              source + (text.find('\0') != std::string_view::npos
                            ? " is not text: save it as \"CSV UTF-8\""
                            : " has no row of headings with id and another setting, such as id,uri"));
}

bool blank(const std::string& cell) {
  return trimmed(cell).empty();
}

void read_cell(const Column& column, const std::string& cell, const std::string& place, CameraEntry& entry) {
  entry.settings.try_emplace(column.path, FlatSetting{.place = place, .blank = true});
  if (blank(cell)) return;
  const bool list = column.field->is_repeated() && !column.field->is_map();
  if (lower_case(trimmed(cell)) == no_value && column.path != "password") {
    entry.settings[column.path] = {list ? std::optional("[]") : std::nullopt, place};
    return;
  }
  ListedCamera value;
  merge_setting(column.path, cell_value(column, cell), value);
  if (list) entry.settings[column.path] = {"[]", place};
  for (auto& [path, setting] : flatten(value, place)) entry.settings[path] = std::move(setting);
}

CameraEntry read_row(const CsvRow& cells, const CsvRow& headings, const std::vector<Column>& columns,
                     const std::string& row, Problems& problems) {
  CameraEntry entry{.place = row + ": "};
  // Cells may be left off the end. One too many means that the others have slipped.
  const auto named = std::find_if_not(headings.rbegin(), headings.rend(), blank).base() - headings.begin();
  if (std::ssize(cells) > named && !std::all_of(cells.begin() + named, cells.end(), blank)) {
    problems.errors.push_back(
        entry.place + "there are more cells than headings; a value that holds the separator needs quotes");
    return entry;
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].field == nullptr) continue;
    const auto place = fmt::format("{}, {}: ", row, columns[i].title);
    try {
      read_cell(columns[i], i < cells.size() ? cells[i] : "", place, entry);
    } catch (const Error& error) {
      problems.errors.push_back(place + error.what());
    }
  }
  return entry;
}

// In the order of the schema, with id and uri even if there are no cameras.
std::vector<std::string> paths_in(std::span<const FlatSettings> cameras) {
  std::set<std::string> used = {"id", "uri"};
  for (const auto& camera : cameras) {
    for (const auto& setting : camera) used.insert(setting.first);
  }
  std::vector<std::string> paths(used.begin(), used.end());
  std::ranges::stable_sort(paths, {}, [](const std::string& path) {
    return field_at(*ListedCamera::descriptor(), path.substr(0, path.find('.')))->index();
  });
  return paths;
}

std::string cell_of(const FlatSettings& camera, const std::string& path) {
  if (!camera.contains(path)) return {};
  const auto type = field_at(*ListedCamera::descriptor(), path)->cpp_type();
  const bool number = type == FieldDescriptor::CPPTYPE_INT32 || type == FieldDescriptor::CPPTYPE_DOUBLE;
  return number ? text_at(camera, path) : defused(text_at(camera, path));
}

}  // namespace

std::vector<CameraEntry> read_sheet(const std::string& text, const std::string& source, Problems& problems) {
  const auto layout = find_layout(text, source);
  const auto sheet = parse_csv(text, layout.separator);
  const auto row_name = [&](std::size_t index) { return fmt::format("{}, row {}", source, index + 1); };
  if (sheet.open_quote) {
    throw Error(ErrorCode::invalid_argument,
                row_name(sheet.rows.size() - 1) + ": a quote opens here and is never closed");
  }
  const auto& headings = sheet.rows.at(layout.headings_row);
  const auto columns = read_headings(headings, row_name(layout.headings_row), problems);
  if (!problems.errors.empty()) return {};

  std::vector<CameraEntry> cameras;
  for (auto row = layout.headings_row + 1; row < sheet.rows.size() && !problems.full(); ++row) {
    const auto& cells = sheet.rows[row];
    const bool comment = !cells.empty() && cells[0].starts_with('#') && columns[0].path == "id";
    if (std::ranges::all_of(cells, blank) || comment || cells == headings) continue;
    const auto known_errors = problems.errors.size();
    auto entry = read_row(cells, headings, columns, row_name(row), problems);
    if (problems.errors.size() == known_errors) cameras.push_back(std::move(entry));
  }
  return cameras;
}

std::string write_sheet(std::span<const FlatSettings> cameras) {
  const auto paths = paths_in(cameras);
  CsvRow row;
  for (const auto& path : paths) row.push_back(defused(path));
  auto text = csv_line(row);
  for (const auto& camera : cameras) {
    row.clear();
    for (const auto& path : paths) row.push_back(cell_of(camera, path));
    text += csv_line(row);
  }
  // Without a byte order mark, Excel reads UTF-8 as the system's code page.
  return std::ranges::all_of(text, absl::ascii_isascii) ? text : "\uFEFF" + text;
}

}  // namespace ocelli
