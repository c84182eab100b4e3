#include "service/tools/inventory/camera_sheet.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <map>
#include <set>

#include "ocelli/v1/config.pb.h"
#include "service/model/text.h"
#include "service/tools/inventory/csv.h"

namespace ocelli {
namespace {

using ListedCamera = v1::Config::ListedCamera;

constexpr std::size_t max_title_rows = 100;
constexpr std::size_t max_title_bytes = 1 << 16;
constexpr std::size_t max_columns = 1000;
constexpr auto npos = std::string::npos;

struct Column {
  std::string title;  // "column C (fps)"
  std::string path;
  const FieldDescriptor* field = nullptr;  // null if the column is ignored
};

[[noreturn]] void refuse(const std::string& problem) {
  throw Error(ErrorCode::invalid_argument, problem);
}

std::string letters_of(std::string_view heading) {
  auto letters = lower_case(heading);
  std::erase_if(letters, [](char c) { return !absl::ascii_isalnum(c); });
  return letters;
}

// Empty if `type` has no such setting; `hint` then says what it has.
std::string find_path(const Descriptor& type, const std::string& heading, std::string& hint) {
  const auto dot = heading.find('.');
  const auto* field = find_field(type, heading.substr(0, dot));
  if (field == nullptr) {
    hint = suggest_field(type, heading.substr(0, dot));
    return {};
  }
  if (dot == npos) return field->name();
  auto rest = trimmed(heading.substr(dot + 1));
  if (field->is_map()) {
    // A key keeps its letter case, unless the whole heading has been given another.
    if (!heading.starts_with(field->name())) rest = lower_case(rest);
  } else {
    hint = field->name() + " takes a single column";
    rest = is_section(*field) ? find_path(*field->message_type(), rest, hint) : "";
  }
  return rest.empty() ? "" : field->name() + "." + rest;
}

// For headings such as "Main stream", "RTSP URL (sub)" and "High-res link". Empty for any other.
std::string stream_path(const std::string& letters) {
  static const std::set<std::string> main = {"main",  "primary", "high",   "highres",  "highresolution",
                                             "hires", "hd",      "record", "recording"};
  static const std::set<std::string> sub = {"sub",   "secondary", "low",    "lowres",   "lowresolution",
                                            "lores", "sd",        "detect", "detection"};
  const auto which =
      absl::StrReplaceAll(letters, {{"rtsp", ""}, {"stream", ""}, {"url", ""}, {"uri", ""}, {"link", ""}});
  // Alone, a word such as "Recording" heads a column of the user's own.
  if (which == letters) return {};
  if (main.contains(which)) return "main_uri";
  return sub.contains(which) ? "uri" : "";
}

std::string path_of(const std::string& heading, std::string& hint) {
  static const std::map<std::string, std::string> other_names = {{"camera", "id"},
                                                                 {"cameraid", "id"},
                                                                 {"url", "uri"},
                                                                 {"rtspurl", "uri"},
                                                                 {"rtspuri", "uri"},
                                                                 {"streamurl", "uri"},
                                                                 {"streamuri", "uri"},
                                                                 {"username", "user"},
                                                                 {"subprofile", "profile"},
                                                                 {"substreamprofile", "profile"},
                                                                 {"mainstreamprofile", "main_profile"}};
  if (heading.starts_with('#')) return {};
  if (const auto other = other_names.find(letters_of(heading)); other != other_names.end()) {
    return other->second;
  }
  if (auto path = stream_path(letters_of(heading)); !path.empty()) return path;
  const bool of_analysis = find_field(*v1::Analysis::descriptor(), heading.substr(0, heading.find('.')));
  return find_path(*ListedCamera::descriptor(), of_analysis ? "analysis." + heading : heading, hint);
}

// Where no column is called id, the name is taken for it.
std::vector<std::string> paths_of(const CsvRow& row) {
  std::vector<std::string> paths;
  std::string hint;
  for (const auto& cell : row) paths.push_back(path_of(trimmed(cell), hint));
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto letters = letters_of(row[i]);
    if ((letters == "name" || letters == "cameraname") && std::ranges::count(paths, "id") == 0)
      paths[i] = "id";
  }
  return paths;
}

std::string column_letters(std::size_t index) {
  constexpr std::size_t alphabet = 26;
  const auto last = std::string(1, static_cast<char>('A' + index % alphabet));
  return index < alphabet ? last : column_letters(index / alphabet - 1) + last;
}

// A heading close to a setting's name is more likely a slip than a column of the user's own.
void report_unknown(const std::string& heading, const std::string& place, Problems& problems) {
  std::string hint;
  path_of(heading, hint);
  const bool dotted = heading.find('.') < heading.size() - 1;
  if (!heading.empty() && (dotted || hint.starts_with("did you mean"))) {
    problems.errors.push_back(
        fmt::format("{}no setting has this name (a # before it skips the column); {}", place, hint));
  } else {
    problems.warnings.push_back(place + "skipped, as no setting has this name; labels.NAME would keep it");
  }
}

// A decimal comma is read, but 1,000 and 1.000 are a thousand in one country and one in another.
std::string number_value(const Column& column, const std::string& cell) {
  auto text = absl::StrReplaceAll(cell, {{"\u2212", "-"}});
  const bool whole = column.field->cpp_type() == FieldDescriptor::CPPTYPE_INT32;
  const auto mark = text.find_last_of(whole ? ",." : ",");
  const bool grouped = mark != npos && text.find_first_of("123456789") < mark && text.size() == mark + 4 &&
                       text.find_first_not_of("0123456789", mark + 1) == npos;
  if (grouped) {
    refuse(
        fmt::format("{} could be thousands or decimals: write it without a thousands separator, or with "
                    "fewer decimals",
                    quote(cell)));
  }
  if (std::ranges::count(text, ',') == 1) std::ranges::replace(text, ',', '.');
  return text;
}

// Whether the row names the id and another setting.
bool holds_headings(const CsvRow& row) {
  const auto paths = paths_of(row);
  return std::ranges::count(paths, "id") > 0 && std::ssize(paths) - std::ranges::count(paths, "") > 1;
}

// `row` is "FILE, row N".
std::vector<Column> read_headings(const CsvRow& headings, const std::string& row, Problems& problems) {
  std::vector<Column> columns;
  for (const auto& path : paths_of(headings)) {
    const auto heading = trimmed(headings[columns.size()]);
    Column column{"column " + column_letters(columns.size()), path,
                  field_at(*ListedCamera::descriptor(), path)};
    if (!heading.empty()) column.title += fmt::format(" ({:.80})", printable(heading));
    const auto place = fmt::format("{}, {}: ", row, column.title);
    const auto twin = std::ranges::find(columns, path, &Column::path);
    if (!path.empty() && twin != columns.end()) {
      const auto* const advice = path == "uri" ? "; head a column of full-size streams main_uri" : "";
      problems.errors.push_back(
          fmt::format("{}{} is also in {}{}", place, printable(path), twin->title, advice));
    } else if (path.empty() && !heading.empty() && !heading.starts_with('#')) {
      report_unknown(heading, place, problems);
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

// A cell's value as a YAML file would spell it. Throws invalid_argument where that would be a guess.
std::string cell_value(const Column& column, const std::string& cell) {
  if (g_utf8_validate_len(cell.data(), cell.size(), nullptr) == FALSE) {
    refuse("this is not UTF-8 text: save the file as \"CSV UTF-8\"");
  }
  if (column.path == "password") return cell;
  // Spaces in quotes are kept where they could be meant.
  if (column.path.starts_with("labels.") || column.path == "tls.ca") return undefused(cell);
  auto text = trimmed(undefused(trimmed(cell)));
  switch (column.field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return number_value(column, text);
    case FieldDescriptor::CPPTYPE_BOOL:
      if (text == "1") return "true";
      return text == "0" ? "false" : text;
    default:
      return text;
  }
}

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

// In the order of the schema, but with main_uri beside uri and so on. It has id and uri even if there are no
// cameras.
std::vector<std::string> paths_in(std::span<const FlatSettings> cameras) {
  std::set<std::string> used = {"id", "uri"};
  for (const auto& camera : cameras) {
    for (const auto& setting : camera) used.insert(setting.first);
  }
  std::vector<std::string> paths(used.begin(), used.end());
  std::ranges::stable_sort(paths, {}, [](const std::string& path) {
    const bool of_main = path.starts_with("main_");
    const auto name = of_main ? path.substr(path.find('_') + 1) : path.substr(0, path.find('.'));
    return std::pair(field_at(*ListedCamera::descriptor(), name)->index(), of_main);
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
