#pragma once

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "vision/error.h"

namespace ocelli {

using Integers = std::vector<std::int64_t>;

// A name from the file, short and printable, for a message.
std::string quoted_name(std::string_view name);

// Reads one node's attributes and constants. What it throws names the node.
class OnnxNode {
 public:
  explicit OnnxNode(const onnx::NodeProto& node) : node_(node) {}

  const onnx::NodeProto* operator->() const { return &node_; }
  bool has_input(int index) const { return index < node_.input_size() && !node_.input(index).empty(); }

  // Null if it is absent. The others then return `otherwise`.
  const onnx::AttributeProto* attribute(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t otherwise) const;
  Integers integers(std::string_view name, const Integers& otherwise) const;
  std::string text(std::string_view name, const std::string& otherwise) const;

  // All are finite, and fit half precision.
  std::vector<float> floats_of(const onnx::TensorProto& tensor) const;
  Integers integers_of(const onnx::TensorProto& tensor) const;

  // `problem` goes on from the node's name, as in "has a dilation".
  void require(bool holds, std::string_view problem, ErrorCode code = ErrorCode::unsupported) const;

 private:
  template <typename Number, typename Listed>
  std::vector<Number> numbers_of(const onnx::TensorProto& tensor, const Listed& listed) const;

  const onnx::NodeProto& node_;
};

}  // namespace ocelli
