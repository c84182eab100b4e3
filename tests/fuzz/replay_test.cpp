#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

constexpr int mutations = 200;  // of each seed

std::string mutated(std::string input, std::mt19937& random) {
  for (auto edits = 1 + random() % 3; edits > 0 && !input.empty(); --edits) {
    const auto at = random() % input.size();
    const auto length = random() % 16;
    switch (random() % 4) {
      case 0:
        input[at] = static_cast<char>(random());
        break;
      case 1:
        input.erase(at, length);
        break;
      case 2:
        input.insert(at, input.substr(random() % input.size(), length));
        break;
      default:
        input.resize(at);
    }
  }
  return input;
}

// Returns how many of the seeds the parser took.
int replay(Parser parser, const std::string& folder) {
  int taken = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    // A crash leaves no other trace of where it was.
    std::cout << entry.path().string() << '\n' << std::flush;
    std::ifstream file(entry.path(), std::ios::binary);
    const std::string seed(std::istreambuf_iterator<char>(file), {});
    taken += takes(parser, seed) ? 1 : 0;
    std::mt19937 random(1);
    for (int i = 0; i < mutations; ++i) takes(parser, mutated(seed, random));
  }
  return taken;
}

TEST(Fuzz, EveryParserSurvivesItsSeedsAndTheirMutations) {
  for (const auto& [name, target] : Target::all()) {
    for (std::size_t i = 0; i < target->parsers().size(); ++i) {
      EXPECT_GT(replay(target->parsers()[i], OCELLI_FUZZ_SEEDS "/" + name), 0)
          << name << " has no seed that gets through its parser " << i;
    }
  }
}

}  // namespace
}  // namespace ocelli::fuzz
