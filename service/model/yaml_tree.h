#pragma once

#include <deque>
#include <string>
#include <vector>

namespace ocelli {

struct YamlNode {
  enum class Kind : char { null, scalar, list, map };

  Kind kind = Kind::null;
  bool quoted = false;
  int line = 1;
  std::string text;                    // of a scalar
  std::vector<const YamlNode*> items;  // of a list; of a map, its names and values in turn
};

// The documents of a YAML text. It takes a fraction of the memory of yaml-cpp's own tree, and measures what
// its aliases would expand to as it grows, since they can make a small file endless.
class YamlTree {
 public:
  // Throws YAML::Exception, with the place, for text that is not YAML or is past a limit, and for a tag or an
  // anchor that would swallow part of a value.
  explicit YamlTree(const std::string& text);
  YamlTree(const YamlTree&) = delete;
  YamlTree& operator=(const YamlTree&) = delete;

  const std::vector<const YamlNode*>& documents() const { return nodes_.front().items; }

 private:
  std::deque<YamlNode> nodes_{1};
};

}  // namespace ocelli
