#include "service/model/yaml.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <glib.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "pipeline/base/text_file.h"
#include "service/model/fields.h"
#include "service/model/text.h"
#include "service/model/yaml_tree.h"

namespace ocelli {
namespace {

using Kind = YamlNode::Kind;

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

bool is_merge(const YamlNode& key) {
  return key.text == "<<" && !key.quoted;
}

// Of the paths in a map or set, those under `path`.
template <typename Paths>
void erase_under(const std::string& path, Paths& paths) {
  for (const char step : {'.', '['})
    paths.erase(paths.lower_bound(path + step), paths.lower_bound(path + static_cast<char>(step + 1)));
}

// Whether the value asks for nothing to be there. A list or a section with no value at all is more often one
// whose lines were commented out, and an empty `analysis` is no way to ask for the loss of privacy areas.
bool clears(const YamlNode& value, const FieldDescriptor& field) {
  if (!field.is_repeated() && field.message_type() == nullptr) return value.text.empty();
  return value.kind != Kind::null && value.kind != Kind::scalar && value.items.empty() &&
         field.name() != "analysis";
}

class Reader {
 public:
  int line() const { return line_; }
  YamlOrigin origin(const std::string& source, bool empty) && {
    return {source, std::move(lines_), std::move(cleared_), empty};
  }

  void read_message(const YamlNode& node, Message& message, const std::string& path) {
    const auto& type = *message.GetDescriptor();
    // A message that only wraps a list, such as a kernel's row, may be written as that list.
    if (node.kind == Kind::list && type.field_count() == 1 && type.field(0)->is_repeated()) {
      return read_field(node, message, type.field(0), path);
    }
    if (node.kind != Kind::map) {
      refuse(fmt::format("{} must hold settings in the form 'name: value', such as '{}: ...'",
                         path.empty() ? "the file" : path, type.field(0)->name()));
    }
    for (std::size_t i = 0; i < node.items.size(); i += 2) {
      if (node.items[i]->text == "<<") merge(*node.items[i + 1], message, path);
    }
    std::map<const FieldDescriptor*, int> seen;
    for (std::size_t i = 0; i < node.items.size(); i += 2) {
      if (node.items[i]->text != "<<") read_entry(*node.items[i], *node.items[i + 1], message, path, seen);
    }
  }

 private:
  // A polygon has thousands of paths on one line, for which the place of the list around them does as well.
  void note_line(const std::string& path) {
    if (std::exchange(noted_line_, line_) != line_ || std::ranges::count(path, '[') < 2) lines_[path] = line_;
  }

  void merge(const YamlNode& node, Message& message, const std::string& path) {
    line_ = node.line;
    if (node.kind != Kind::list) return read_message(node, message, path);
    // Of several, the first wins.
    for (auto i = node.items.size(); i > 0; --i) merge(*node.items[i - 1], message, path);
  }

  void read_entry(const YamlNode& key, const YamlNode& value, Message& message, const std::string& parent,
                  std::map<const FieldDescriptor*, int>& seen) {
    line_ = key.line;
    const std::string prefix = parent.empty() ? "" : parent + ".";
    const auto* field = find_field(*message.GetDescriptor(), key.text);
    if (field == nullptr) {
      // Without a space after the colon, the value is part of the name, and it may be a password.
      const auto name = key.text.substr(0, key.text.find_first_of(":="));
      refuse(fmt::format("unknown setting {}; {}", quote(prefix + name),
                         name == key.text ? suggest_field(*message.GetDescriptor(), name)
                                          : "write a colon and a space between a name and its value"));
    }
    const auto path = prefix + field->name();
    if (const auto [first, fresh] = seen.emplace(field, line_); !fresh) {
      refuse(fmt::format("{} is set twice, first on line {}", path, first->second));
    }
    note_line(path);
    // It replaces whatever a merge has put there.
    message.GetReflection()->ClearField(&message, field);
    if (field->message_type() != nullptr) erase_under(path, cleared_);
    cleared_.erase(path);
    if (clears(value, *field)) cleared_.insert(path);
    if (value.kind != Kind::null) read_field(value, message, field, path);
  }

  void read_field(const YamlNode& node, Message& message, const FieldDescriptor* field,
                  const std::string& path) {
    if (field->is_map()) return read_map(node, message, field, path);
    // A list of one text may be written as that text.
    const bool one_text =
        node.kind == Kind::scalar &&
        (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING || field->enum_type() != nullptr);
    if (!field->is_repeated() || one_text) return read_value(node, message, field, path);
    if (node.kind != Kind::list) refuse(path + " must be a list, as [a, b] or with a '- ' before each item");
    int index = 0;
    for (const YamlNode* item : node.items) {
      if (item->kind == Kind::null && field->message_type() != nullptr) continue;
      line_ = item->line;
      const auto item_path = fmt::format("{}[{}]", path, index++);
      if (field->cpp_type() != FieldDescriptor::CPPTYPE_FLOAT) note_line(item_path);
      read_value(*item, message, field, item_path);
    }
  }

  // Keys are the user's own, so their letter case counts. Of two entries with one key, a map keeps the later.
  void read_map(const YamlNode& node, Message& message, const FieldDescriptor* field,
                const std::string& path) {
    if (node.kind != Kind::map) refuse(path + " must hold entries in the form 'name: value'");
    for (std::size_t i = 0; i < node.items.size(); i += 2) {
      line_ = node.items[i]->line;
      if (is_merge(*node.items[i])) read_map(*node.items[i + 1], message, field, path);
    }
    const auto& type = *field->message_type();
    std::set<std::string> seen;
    for (std::size_t i = 0; i < node.items.size(); i += 2) {
      if (is_merge(*node.items[i])) continue;
      line_ = node.items[i]->line;
      const auto& key = node.items[i]->text;
      const YamlNode& value = *node.items[i + 1];
      if (!seen.insert(key).second) refuse(fmt::format("{} has {} twice", path, quote(key)));
      const auto item_path = path + "." + printable(key);
      note_line(item_path);
      if (value.kind == Kind::null && type.map_value()->message_type() == nullptr) {
        cleared_.insert(item_path);
        continue;
      }
      auto& entry = *message.GetReflection()->AddMessage(&message, field);
      store_scalar(key, entry, type.map_key(), path);
      if (value.kind != Kind::null) read_value(value, entry, type.map_value(), item_path);
    }
  }

  void read_value(const YamlNode& node, Message& message, const FieldDescriptor* field,
                  const std::string& path) {
    if (field->message_type() != nullptr) {
      const auto& access = *message.GetReflection();
      return read_message(node,
                          field->is_repeated() ? *access.AddMessage(&message, field)
                                               : *access.MutableMessage(&message, field),
                          path);
    }
    if (node.kind != Kind::scalar) refuse(path + " must be a single value");
    store_scalar(node.text, message, field, path);
  }

  std::map<std::string, int> lines_;
  std::set<std::string> cleared_;
  int line_ = 1;
  int noted_line_ = 0;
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

void YamlOrigin::require_content() const {
  if (empty_)
    refuse(source_ + " is empty, as after a failed copy; to set nothing on purpose, write {} in it");
}

std::set<std::string> YamlOrigin::cleared(const std::string& parent) const {
  const auto prefix = parent.empty() ? "" : parent + ".";
  std::set<std::string> paths;
  for (auto path = cleared_.lower_bound(prefix); path != cleared_.end() && path->starts_with(prefix);
       ++path) {
    // What is inside a list goes with the list.
    if (path->find('[', prefix.size()) == std::string::npos) paths.insert(path->substr(prefix.size()));
  }
  return paths;
}

YamlOrigin read_yaml(const std::string& text, const std::string& source, Message& message) {
  const auto lines = normalise_lines(text, source);
  Reader reader;
  bool empty = true;
  try {
    const YamlTree tree(lines);
    for (const YamlNode* document : tree.documents()) {
      if (document->kind == Kind::null) continue;
      if (!std::exchange(empty, false)) {
        YAML::Mark mark;
        mark.line = document->line - 1;
        throw YAML::ParserException(mark, "a second document starts");
      }
      reader.read_message(*document, message, "");
    }
  } catch (const YAML::Exception& error) {
    refuse(place(source, error.mark.line + 1) + "not valid YAML: " + printable(error.msg) +
           paste_hint(lines));
  } catch (const Error& error) {
    refuse(place(source, reader.line()) + error.what() + paste_hint(lines));
  }
  return std::move(reader).origin(source, empty);
}

YamlOrigin read_yaml_file(const std::filesystem::path& path, Message& message) {
  return read_yaml(read_text_file(path, max_file_bytes), path.string(), message);
}

}  // namespace ocelli
