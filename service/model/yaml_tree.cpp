#include "service/model/yaml_tree.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

namespace ocelli {
namespace {

using YAML::anchor_t;
using YAML::Mark;
using Kind = YamlNode::Kind;

constexpr std::size_t max_depth = 32;
// Of all that aliases stand for. What is written out is bounded by the size of the file.
constexpr std::size_t max_nodes = 2'000'000;
constexpr std::size_t max_mebibytes = 16;

class Builder final : public YAML::EventHandler {
 public:
  Builder(const std::string& text, std::deque<YamlNode>& nodes)
      : text_(text), nodes_(nodes), open_{{.part = {&nodes.front()}}} {}

  void OnDocumentStart(const Mark& mark) override {
    // At a stray comma, yaml-cpp finds empty documents without end.
    if (mark.pos == document_start_) throw YAML::ParserException(mark, "a comma or mark is out of place");
    document_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const Mark& mark, anchor_t anchor) override {
    if (anchor != YAML::NullAnchor)
      throw YAML::ParserException(mark, "an anchor has no value; put text that starts with & in quotes");
    add(mark, anchor, {&make(mark, Kind::null)});
  }
  void OnScalar(const Mark& mark, const std::string& tag, anchor_t anchor, const std::string& text) override {
    check_tag(mark, tag);
    YamlNode& node = make(mark, Kind::scalar);
    node.text = text;
    node.quoted = tag == "!";
    add(mark, anchor, {.node = &node, .bytes = text.size()});
  }
  void OnAlias(const Mark& mark, anchor_t anchor) override {
    // An anchor that is still open holds itself.
    const auto found = anchors_.find(anchor);
    const Part part = found != anchors_.end() ? found->second : Part{.depth = max_depth + 1};
    if ((aliased_nodes_ += part.nodes) > max_nodes || (aliased_bytes_ += part.bytes) > max_mebibytes << 20) {
      throw YAML::ParserException(
          mark, fmt::format("its aliases expand to more than {} names and values, or {} MiB", max_nodes,
                            max_mebibytes));
    }
    add(mark, YAML::NullAnchor, part);
  }
  void OnSequenceStart(const Mark& mark, const std::string& tag, anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, tag, anchor, Kind::list);
  }
  void OnMapStart(const Mark& mark, const std::string& tag, anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, tag, anchor, Kind::map);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // A node, and its extent with aliases expanded.
  struct Part {
    YamlNode* node = nullptr;
    std::size_t nodes = 1;
    std::size_t bytes = 0;
    std::size_t depth = 0;  // of lists and maps
  };
  struct Collection {
    Mark mark;
    anchor_t anchor = YAML::NullAnchor;
    Part part;
  };

  // The tag is not repeated, since it may be a password. yaml-cpp gives "!" both to quoted text and to a bare
  // exclamation mark.
  void check_tag(const Mark& mark, const std::string& tag) const {
    static const std::set<std::string, std::less<>> harmless = {"str", "int", "float", "bool", "map", "seq"};
    constexpr std::string_view core = "tag:yaml.org,2002:";
    const bool bare = std::cmp_less(mark.pos, text_.size()) && text_[mark.pos] == '!';
    if (tag == "?" || (tag == "!" && !bare) ||
        (tag.starts_with(core) && harmless.contains(tag.substr(core.size()))))
      return;
    throw YAML::ParserException(
        mark,
        "tags such as !secret and !include are not read; put text that starts with ! in quotes, "
        "and keep a password in a password_file");
  }

  YamlNode& make(const Mark& mark, Kind kind) {
    return nodes_.emplace_back(YamlNode{.kind = kind, .line = mark.line + 1});
  }

  void require_room(const Mark& mark, std::size_t depth) const {
    if (open_.size() - 1 + depth > max_depth) {
      throw YAML::ParserException(mark, fmt::format("it is nested more than {} deep", max_depth));
    }
  }

  void open(const Mark& mark, const std::string& tag, anchor_t anchor, Kind kind) {
    check_tag(mark, tag);
    require_room(mark, 1);
    open_.push_back({mark, anchor, {.node = &make(mark, kind), .depth = 1}});
  }

  void close() {
    const auto closed = open_.back();
    open_.pop_back();
    add(closed.mark, closed.anchor, closed.part);
  }

  void add(const Mark& mark, anchor_t anchor, Part part) {
    require_room(mark, part.depth);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = part;
    Part& parent = open_.back().part;
    parent.node->items.push_back(part.node);
    parent = {parent.node, parent.nodes + part.nodes, parent.bytes + part.bytes,
              std::max(parent.depth, part.depth + 1)};
  }

  const std::string& text_;
  std::deque<YamlNode>& nodes_;
  std::vector<Collection> open_;  // the first stands for the whole file
  std::map<anchor_t, Part> anchors_;
  std::size_t aliased_nodes_ = 0;
  std::size_t aliased_bytes_ = 0;
  int document_start_ = -1;
};

}  // namespace

YamlTree::YamlTree(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  Builder builder(text, nodes_);
  while (parser.HandleNextDocument(builder)) continue;
}

}  // namespace ocelli
