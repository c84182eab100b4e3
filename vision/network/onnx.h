#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace ocelli {

struct Network;

inline constexpr std::uintmax_t max_model_bytes = std::uintmax_t{512} << 20;

// Reads a YOLOX detector from an ONNX file. The error names the file and what is wrong with it: `not_found`,
// `damaged`, or `unsupported` for one that is too large or has an operator that no device runs.
std::shared_ptr<const Network> load_network(const std::filesystem::path& file);

// The same from the file's contents.
std::shared_ptr<const Network> parse_network(std::string_view onnx, const std::string& name);

}  // namespace ocelli
