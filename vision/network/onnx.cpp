#include "vision/network/onnx.h"

#include <fmt/core.h>

#include <fstream>

#include "vision/error.h"
#include "vision/network/labels.h"
#include "vision/network/lowering.h"

namespace ocelli {
namespace {

Error refusal(ErrorCode code, const std::string& name, std::string_view why) {
  return {code, fmt::format("the model {} cannot be used: {}", name, why)};
}

void check_size(std::uintmax_t bytes, const std::string& name) {
  if (bytes <= max_model_bytes) return;
  throw refusal(ErrorCode::unsupported, name,
                fmt::format("it is too large: {} MiB, and the most is {}",
                            ceil_div<std::uintmax_t>(bytes, 1 << 20), max_model_bytes >> 20));
}

Network read(std::string_view bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || model.graph().node().empty())
    throw Error(ErrorCode::damaged, "it is damaged, cut short or not an ONNX file");
  Network network = lower(model.graph());
  std::string_view labels;
  for (const auto& entry : model.metadata_props()) {
    if (entry.key() == "labels") labels = entry.value();
  }
  network.labels = read_labels(labels, network.layers[network.heads[0].labels].channels);
  return network;
}

}  // namespace

std::shared_ptr<const Network> parse_network(std::string_view onnx, const std::string& name) {
  check_size(onnx.size(), name);
  try {
    auto network = std::make_shared<Network>(read(onnx));
    network->name = std::filesystem::path(name).filename();
    return network;
  } catch (const Error& error) {
    throw refusal(error.code(), name, error.what());
  }
}

std::shared_ptr<const Network> load_network(const std::filesystem::path& file) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(file, failure);
  if (failure) throw refusal(ErrorCode::not_found, file, failure.message());
  check_size(size, file);
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw refusal(ErrorCode::not_found, file, std::generic_category().message(errno));
  return parse_network(bytes, file);
}

}  // namespace ocelli
