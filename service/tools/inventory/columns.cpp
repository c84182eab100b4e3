#include "service/tools/inventory/columns.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <map>

#include "ocelli/v1/config.pb.h"
#include "service/model/flat_settings.h"
#include "service/model/text.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr auto npos = std::string::npos;

const Descriptor& camera_type() {
  return *v1::Config::ListedCamera::descriptor();
}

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

std::string path_of(const std::string& heading, std::string& hint) {
  static const std::map<std::string, std::string> other_names = {
      {"camera", "id"},   {"cameraid", "id"},   {"url", "uri"},       {"rtspurl", "uri"},
      {"rtspuri", "uri"}, {"streamurl", "uri"}, {"streamuri", "uri"}, {"username", "user"}};
  if (heading.starts_with('#')) return {};
  if (const auto other = other_names.find(letters_of(heading)); other != other_names.end()) {
    return other->second;
  }
  const bool of_analysis = find_field(*v1::Analysis::descriptor(), heading.substr(0, heading.find('.')));
  return find_path(camera_type(), of_analysis ? "analysis." + heading : heading, hint);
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

}  // namespace

bool holds_headings(const CsvRow& row) {
  const auto paths = paths_of(row);
  return std::ranges::count(paths, "id") > 0 && std::ssize(paths) - std::ranges::count(paths, "") > 1;
}

std::vector<Column> read_headings(const CsvRow& headings, const std::string& row, Problems& problems) {
  std::vector<Column> columns;
  for (const auto& path : paths_of(headings)) {
    const auto heading = trimmed(headings[columns.size()]);
    Column column{"column " + column_letters(columns.size()), path, field_at(camera_type(), path)};
    if (!heading.empty()) column.title += fmt::format(" ({:.80})", printable(heading));
    const auto place = fmt::format("{}, {}: ", row, column.title);
    const auto twin = std::ranges::find(columns, path, &Column::path);
    if (!path.empty() && twin != columns.end()) {
      problems.errors.push_back(fmt::format("{}{} is also in {}", place, printable(path), twin->title));
    } else if (path.empty() && !heading.empty() && !heading.starts_with('#')) {
      report_unknown(heading, place, problems);
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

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

}  // namespace ocelli
