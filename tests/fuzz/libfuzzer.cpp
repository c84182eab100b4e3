#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/target.h"

// Runs the target that $OCELLI_FUZZ_TARGET names.
// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using ocelli::fuzz::Target;
  static const Target* const target = [] {
    const char* const name = secure_getenv("OCELLI_FUZZ_TARGET");
    if (name != nullptr && Target::all().contains(name)) return Target::all().at(name);
    std::fputs("OCELLI_FUZZ_TARGET must name a folder of tests/fuzz/seeds\n", stderr);
    std::_Exit(2);
  }();
  const std::string input(reinterpret_cast<const char*>(data), size);
  for (const auto parser : target->parsers()) ocelli::fuzz::takes(parser, input);
  return 0;
}
