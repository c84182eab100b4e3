#include "service/config/yaml.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <glib.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "pipeline/media/text_file.h"
#include "service/config/yaml_limits.h"
#include "service/messages/fields.h"
#include "service/messages/text.h"

namespace ocelli {
namespace {

using google::protobuf::FieldDescriptor;

constexpr std::size_t max_file_bytes = std::size_t{4} << 20;

std::string place(const std::string& source, int line) {
  return fmt::format("{}, line {}: ", source, line);
}

[[noreturn]] void refuse(const std::string& problem) {
  throw Error(ErrorCode::invalid_argument, problem);
}

double to_number(const std::string& text, const std::string& path) {
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || !std::isfinite(value)) {
    refuse(fmt::format("{} must be a number such as 2 or 0.5, not {}", path, quote(text)));
  }
  return value;
}

int to_integer(const std::string& text, const std::string& path) {
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || value != std::trunc(value)) {
    refuse(fmt::format("{} must be a whole number, not {}", path, quote(text)));
  }
  if (std::abs(value) > std::numeric_limits<int>::max()) {
    refuse(fmt::format("{} is out of range at {}", path, quote(text)));
  }
  return static_cast<int>(value);
}

bool to_boolean(const std::string& text, const std::string& path) {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(lower_case(text)), value)) {
    refuse(fmt::format("{} must be true or false, not {}", path, quote(text)));
  }
  return value;
}

// Sets a field, or adds to a list. Text may be a secret, so it is never quoted back.
void store_scalar(const std::string& text, Message& to, const FieldDescriptor* field,
                  const std::string& path) {
  const auto& access = *to.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return access.SetInt32(&to, field, to_integer(text, path));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return access.SetDouble(&to, field, to_number(text, path));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return access.AddFloat(&to, field, static_cast<float>(std::clamp(to_number(text, path), -1e30, 1e30)));
    case FieldDescriptor::CPPTYPE_BOOL:
      return access.SetBool(&to, field, to_boolean(text, path));
    case FieldDescriptor::CPPTYPE_ENUM:
      if (field->is_repeated())
        return access.AddEnumValue(&to, field, parse_enum(*field->enum_type(), text, path));
      return access.SetEnumValue(&to, field, parse_enum(*field->enum_type(), text, path));
    default:
      if (g_utf8_validate_len(text.data(), text.size(), nullptr) == FALSE) {
        refuse(path + " is not UTF-8; save the file in that encoding");
      }
      return field->is_repeated() ? access.AddString(&to, field, text) : access.SetString(&to, field, text);
  }
}

class Reader {
 public:
  int line() const { return line_; }
  std::map<std::string, int> take_lines() { return std::move(lines_); }

  void read_message(const YAML::Node& node, Message& message, const std::string& path) {
    const auto& type = *message.GetDescriptor();
    // A message that only wraps a list, such as a kernel's row, may be written as that list.
    if (node.IsSequence() && type.field_count() == 1 && type.field(0)->is_repeated()) {
      return read_field(node, message, type.field(0), path);
    }
    if (!node.IsMap()) {
      refuse(fmt::format("{} must hold settings in the form 'name: value', such as '{}: ...'",
                         path.empty() ? "the file" : path, type.field(0)->name()));
    }
    for (const auto& entry : node) {
      if (entry.first.Scalar() == "<<") merge(entry.second, message, path);
    }
    std::set<const FieldDescriptor*> seen;
    for (const auto& entry : node) {
      if (entry.first.Scalar() != "<<") read_entry(entry.first, entry.second, message, path, seen);
    }
  }

 private:
  void visit(const YAML::Node& node) { line_ = node.Mark().line + 1; }

  void merge(const YAML::Node& node, Message& message, const std::string& path) {
    visit(node);
    if (!node.IsSequence()) return read_message(node, message, path);
    // Of several, the first wins.
    for (auto i = node.size(); i > 0; --i) merge(node[i - 1], message, path);
  }

  void read_entry(const YAML::Node& key, const YAML::Node& value, Message& message, const std::string& parent,
                  std::set<const FieldDescriptor*>& seen) {
    visit(key);
    const std::string prefix = parent.empty() ? "" : parent + ".";
    const auto* field = find_field(*message.GetDescriptor(), key.Scalar());
    if (field == nullptr) {
      // Without a space after the colon, the value is part of the name, and it may be a password.
      const auto name = key.Scalar().substr(0, key.Scalar().find_first_of(":="));
      refuse(fmt::format("unknown setting {}; {}", quote(prefix + name),
                         name == key.Scalar() ? suggest_field(*message.GetDescriptor(), name)
                                              : "write a colon and a space between a name and its value"));
    }
    const auto path = prefix + field->name();
    if (!seen.insert(field).second)
      refuse(fmt::format("{} is set twice, first on line {}", path, lines_[path]));
    lines_[path] = line_;
    message.GetReflection()->ClearField(&message, field);
    if (!value.IsNull()) read_field(value, message, field, path);
  }

  void read_field(const YAML::Node& node, Message& message, const FieldDescriptor* field,
                  const std::string& path) {
    if (field->is_map()) return read_map(node, message, field, path);
    // A list of one text may be written as that text.
    const bool one_text = node.IsScalar() && (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING ||
                                              field->enum_type() != nullptr);
    if (!field->is_repeated() || one_text) return read_value(node, message, field, path);
    if (!node.IsSequence()) refuse(path + " must be a list, as [a, b] or with a '- ' before each item");
    int index = 0;
    for (const auto& item : node) {
      if (item.IsNull() && field->message_type() != nullptr) continue;
      visit(item);
      const auto item_path = fmt::format("{}[{}]", path, index++);
      if (field->cpp_type() != FieldDescriptor::CPPTYPE_FLOAT) lines_[item_path] = line_;
      read_value(item, message, field, item_path);
    }
  }

  // Keys are the user's own, so their letter case counts. Of two entries with one key, a map keeps the later.
  void read_map(const YAML::Node& node, Message& message, const FieldDescriptor* field,
                const std::string& path) {
    if (!node.IsMap()) refuse(path + " must hold entries in the form 'name: value'");
    const auto merges = [](const YAML::Node& key) { return key.Scalar() == "<<" && key.Tag() != "!"; };
    for (const auto& item : node) {
      visit(item.first);
      if (merges(item.first)) read_map(item.second, message, field, path);
    }
    const auto& type = *field->message_type();
    std::set<std::string> seen;
    for (const auto& item : node) {
      if (merges(item.first)) continue;
      visit(item.first);
      const auto& key = item.first.Scalar();
      if (!seen.insert(key).second) refuse(fmt::format("{} has {} twice", path, quote(key)));
      const auto item_path = path + "." + printable(key);
      lines_[item_path] = line_;
      if (item.second.IsNull() && type.map_value()->message_type() == nullptr) continue;
      auto& entry = *message.GetReflection()->AddMessage(&message, field);
      store_scalar(key, entry, type.map_key(), path);
      if (!item.second.IsNull()) read_value(item.second, entry, type.map_value(), item_path);
    }
  }

  void read_value(const YAML::Node& node, Message& message, const FieldDescriptor* field,
                  const std::string& path) {
    if (field->message_type() != nullptr) {
      const auto& access = *message.GetReflection();
      return read_message(node,
                          field->is_repeated() ? *access.AddMessage(&message, field)
                                               : *access.MutableMessage(&message, field),
                          path);
    }
    if (!node.IsScalar()) refuse(path + " must be a single value");
    store_scalar(node.Scalar(), message, field, path);
  }

  std::map<std::string, int> lines_;
  int line_ = 1;
};

// yaml-cpp ends a line only at a line feed, and takes a tab that indents for part of a name or value.
std::string normalise_lines(const std::string& text, const std::string& source) {
  std::string result;
  int line = 1;
  bool indenting = true;
  bool tabbed = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    const char c = text[i] == '\r' ? '\n' : text[i];
    result += c;
    if (c == '\0') refuse(place(source, line) + "this is not a text file");
    if (c == '\n') {
      ++line;
      indenting = true;
      tabbed = false;
    } else if (indenting && c == '\t') {
      tabbed = true;
      result.back() = ' ';
    } else if (indenting && c != ' ') {
      if (tabbed && c != '#') refuse(place(source, line) + "YAML is indented with spaces, not tabs");
      indenting = false;
    }
  }
  return result;
}

// What comes along when YAML is copied from a web page, and is hard to see.
std::string paste_hint(std::string_view text) {
  for (const auto& [mark, name] : {std::pair("\u00A0", "a no-break space"), {"```", "a Markdown fence"}}) {
    if (const auto at = text.find(mark); at != std::string_view::npos) {
      return fmt::format(" (line {} holds {})", std::count(text.begin(), text.begin() + at, '\n') + 1, name);
    }
  }
  return {};
}

}  // namespace

std::string YamlOrigin::locate(std::string path) const {
  while (!path.empty()) {
    if (const auto found = lines_.find(path); found != lines_.end()) return place(source_, found->second);
    const auto step = path.find_last_of(".[");
    path.resize(step == std::string::npos ? 0 : step);
  }
  return {};
}

YamlOrigin read_yaml(const std::string& text, const std::string& source, Message& message) {
  const auto lines = normalise_lines(text, source);
  Reader reader;
  try {
    check_yaml_limits(lines);
    const auto documents = YAML::LoadAll(lines);
    bool read = false;
    for (const auto& document : documents) {
      if (document.IsNull()) continue;
      if (std::exchange(read, true)) throw YAML::ParserException(document.Mark(), "a second document starts");
      reader.read_message(document, message, "");
    }
  } catch (const YAML::Exception& error) {
    refuse(place(source, error.mark.line + 1) + "not valid YAML: " + printable(error.msg) +
           paste_hint(lines));
  } catch (const Error& error) {
    refuse(place(source, reader.line()) + error.what() + paste_hint(lines));
  }
  return {source, reader.take_lines()};
}

YamlOrigin read_yaml_file(const std::filesystem::path& path, Message& message) {
  return read_yaml(read_text_file(path, max_file_bytes), path.string(), message);
}

}  // namespace ocelli
