#include "vision/network/onnx_node.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace ocelli {

std::string quoted_name(std::string_view name) {
  constexpr std::size_t longest = 60;
  return fmt::format("\"{}\"", absl::CHexEscape(std::string(name.substr(0, longest))));
}

const onnx::AttributeProto* OnnxNode::attribute(std::string_view name) const {
  const auto& all = node_.attribute();
  const auto found = std::ranges::find_if(all, [&](const auto& one) { return one.name() == name; });
  return found == all.end() ? nullptr : &*found;
}

std::int64_t OnnxNode::integer(std::string_view name, std::int64_t otherwise) const {
  const auto* found = attribute(name);
  return found ? found->i() : otherwise;
}

Integers OnnxNode::integers(std::string_view name, const Integers& otherwise) const {
  const auto* found = attribute(name);
  return found ? Integers(found->ints().begin(), found->ints().end()) : otherwise;
}

std::string OnnxNode::text(std::string_view name, const std::string& otherwise) const {
  const auto* found = attribute(name);
  return found ? found->s() : otherwise;
}

template <typename Number, typename Listed>
std::vector<Number> OnnxNode::numbers_of(const onnx::TensorProto& tensor, const Listed& listed) const {
  static_assert(std::endian::native == std::endian::little, "as ONNX is");
  require(tensor.data_location() != onnx::TensorProto::EXTERNAL, "has its weights in another file");
  const std::string& raw = tensor.raw_data();
  std::vector<Number> numbers(listed.begin(), listed.end());
  if (raw.size() >= sizeof(Number)) {
    numbers.resize(raw.size() / sizeof(Number));
    std::memcpy(numbers.data(), raw.data(), numbers.size() * sizeof(Number));
  }
  double declared = 1;  // cannot overflow
  for (const std::int64_t side : tensor.dims())
    declared *= static_cast<double>(std::max<std::int64_t>(side, 0));
  require(declared == static_cast<double>(numbers.size()), "has a constant that does not fill its shape",
          ErrorCode::damaged);
  return numbers;
}

std::vector<float> OnnxNode::floats_of(const onnx::TensorProto& tensor) const {
  constexpr float largest_half = 65504;
  require(tensor.data_type() == onnx::TensorProto::FLOAT, "has weights that are not 32-bit floats");
  std::vector<float> floats = numbers_of<float>(tensor, tensor.float_data());
  require(std::ranges::all_of(floats, [](float value) { return std::abs(value) <= largest_half; }),
          "has a weight that is no number, or is too large for half precision", ErrorCode::damaged);
  return floats;
}

Integers OnnxNode::integers_of(const onnx::TensorProto& tensor) const {
  require(tensor.data_type() == onnx::TensorProto::INT64, "has an index that is not a 64-bit integer");
  return numbers_of<std::int64_t>(tensor, tensor.int64_data());
}

void OnnxNode::require(bool holds, std::string_view problem, ErrorCode code) const {
  if (holds) return;
  const std::string& name = node_.name().empty() && node_.output_size() > 0 ? node_.output(0) : node_.name();
  throw Error(code, fmt::format("its {} node {} {}", node_.op_type(), quoted_name(name), problem));
}

}  // namespace ocelli
