#include "tests/fuzz/target.h"

#include <sys/mman.h>
#include <unistd.h>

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

Target::Target(const char* name, std::vector<Parser> parsers) : parsers_(std::move(parsers)) {
  registry()[name] = this;
}

const std::map<std::string, const Target*>& Target::all() {
  return registry();
}

bool takes(Parser parser, const std::string& input) {
  try {
    parser(input);
    return true;
  } catch (const Error& error) {
    require(error.code() != ErrorCode::internal);
    return false;
  }
}

std::string file_of(const std::string& input) {
  static const int file = memfd_create("input", MFD_CLOEXEC);
  require(ftruncate(file, 0) == 0 && pwrite(file, input.data(), input.size(), 0) == std::ssize(input));
  return "/proc/self/fd/" + std::to_string(file);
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
