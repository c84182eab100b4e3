#pragma once

#include <google/protobuf/message.h>

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "vision/settings.h"

namespace ocelli {

// Remembers where a YAML text gave each setting, so that later checks can point at the line.
class YamlOrigin {
 public:
  YamlOrigin() = default;
  YamlOrigin(std::string source, std::map<std::string, int> lines, std::set<std::string> cleared, bool empty)
      : source_(std::move(source)), lines_(std::move(lines)), cleared_(std::move(cleared)), empty_(empty) {}

  // Throws invalid_argument if the text had nothing but comments.
  void require_content() const;

  // "FILE, line N: ", for a path such as "cameras[2].uri" or else its nearest parent. Empty if there is none.
  std::string locate(std::string path) const;

  // The settings under `parent` that the text asks to be empty, which a message cannot tell from those that
  // it leaves out: `[]` for a list, `{}` for a section, and no value for a single setting. Paths start at
  // `parent`.
  std::set<std::string> cleared(const std::string& parent = {}) const;
  // For one that a camera takes from its group.
  void mark_cleared(const std::string& path) { cleared_.insert(path); }

  // For a setting that something else has since replaced.
  void forget(const std::string& path) { lines_.erase(path); }

  // Runs `check`, and adds the place to any InvalidSetting that it throws.
  template <typename Check>
  auto blame(Check check) const {
    try {
      return check();
    } catch (const InvalidSetting& error) {
      throw Error(error.code(), locate(error.path()) + error.what());
    }
  }

 private:
  std::string source_;
  std::map<std::string, int> lines_;
  std::set<std::string> cleared_;
  bool empty_ = false;
};

// Reads YAML into the message that is its schema. Names and enum values may be in any letter case, and a name
// without a value is unset. Throws invalid_argument, with the source and line, for whatever does not fit.
YamlOrigin read_yaml(const std::string& text, const std::string& source, google::protobuf::Message& message);
YamlOrigin read_yaml_file(const std::filesystem::path& path, google::protobuf::Message& message);

}  // namespace ocelli
