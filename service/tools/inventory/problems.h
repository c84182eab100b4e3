#pragma once

#include <string>
#include <vector>

namespace ocelli {

// What is wrong with a file, gathered so that one run shows more than the first mistake. Each line starts
// with its place.
struct Problems {
  static constexpr std::size_t most = 20;

  std::vector<std::string> errors;
  std::vector<std::string> warnings;

  bool full() const { return errors.size() >= most; }
};

}  // namespace ocelli
