#include "service/config/yaml_limits.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

namespace ocelli {
namespace {

using YAML::anchor_t;
using YAML::Mark;

constexpr std::size_t max_depth = 32;
constexpr std::size_t max_nodes = 2'000'000;
constexpr std::size_t max_mebibytes = 16;

class Surveyor final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const Mark& mark) override {
    // At a stray comma, yaml-cpp finds empty documents without end.
    if (mark.pos == document_start_) throw YAML::ParserException(mark, "a comma or mark is out of place");
    document_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const Mark& mark, anchor_t anchor) override { add(mark, anchor, {}); }
  void OnScalar(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                const std::string& text) override {
    add(mark, anchor, {.bytes = text.size()});
  }
  void OnAlias(const Mark& mark, anchor_t anchor) override {
    // An anchor that is still open holds itself.
    const auto found = anchors_.find(anchor);
    add(mark, YAML::NullAnchor, found != anchors_.end() ? found->second : Extent{.depth = max_depth + 1});
  }
  void OnSequenceStart(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnMapStart(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // Of a node, with its aliases expanded.
  struct Extent {
    std::size_t nodes = 1;
    std::size_t bytes = 0;
    std::size_t depth = 0;  // of lists and maps
  };
  struct Collection {
    Mark mark;
    anchor_t anchor = YAML::NullAnchor;
    Extent extent;
  };

  void require_room(const Mark& mark, std::size_t depth) const {
    if (open_.size() - 1 + depth > max_depth) {
      throw YAML::ParserException(mark, fmt::format("it is nested more than {} deep", max_depth));
    }
  }

  void open(const Mark& mark, anchor_t anchor) {
    require_room(mark, 1);
    open_.push_back({mark, anchor, {.depth = 1}});
  }

  void close() {
    const auto closed = open_.back();
    open_.pop_back();
    add(closed.mark, closed.anchor, closed.extent);
  }

  void add(const Mark& mark, anchor_t anchor, Extent extent) {
    require_room(mark, extent.depth);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = extent;
    auto& parent = open_.back().extent;
    parent = {parent.nodes + extent.nodes, parent.bytes + extent.bytes,
              std::max(parent.depth, extent.depth + 1)};
    if (parent.nodes > max_nodes || parent.bytes > max_mebibytes << 20) {
      throw YAML::ParserException(mark, fmt::format("it expands to more than {} names and values, or {} MiB",
                                                    max_nodes, max_mebibytes));
    }
  }

  std::vector<Collection> open_{1};  // the first stands for the whole file
  std::map<anchor_t, Extent> anchors_;
  int document_start_ = -1;
};

}  // namespace

void check_yaml_limits(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  Surveyor surveyor;
  while (parser.HandleNextDocument(surveyor)) continue;
}

}  // namespace ocelli
