#include "tests/fuzz/target.h"

#include <cstdio>
#include <cstdlib>

#include "vision/error.h"

namespace ocelli::fuzz {
namespace {

std::map<std::string, const Target*>& registry() {
  static std::map<std::string, const Target*> targets;
  return targets;
}

}  // namespace

Target::Target(const char* name, void (*feed)(const std::string& input)) : feed_(feed) {
  registry()[name] = this;
}

const std::map<std::string, const Target*>& Target::all() {
  return registry();
}

bool Target::run(const std::string& input) const {
  try {
    feed_(input);
    return true;
  } catch (const Error& error) {
    require(error.code() != ErrorCode::internal);
    return false;
  }
}

void require(bool property, std::source_location place) {
  if (property) return;
  std::fprintf(stderr, "%s:%u: the property does not hold\n", place.file_name(), place.line());
  std::abort();
}

std::vector<std::string> split(std::string_view input, std::string_view separator) {
  std::vector<std::string> parts;
  for (auto end = input.find(separator); end != std::string_view::npos; end = input.find(separator)) {
    parts.emplace_back(input.substr(0, end));
    input.remove_prefix(end + separator.size());
  }
  parts.emplace_back(input);
  return parts;
}

}  // namespace ocelli::fuzz
