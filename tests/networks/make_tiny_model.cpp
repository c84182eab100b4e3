// Writes the tiny model to a file, for the end-to-end tests.
#include <fstream>
#include <iostream>

#include "tests/support/tiny_network.h"

int main(int argc, char** argv) {
  if (argc == 2 && std::ofstream(argv[1], std::ios::binary) << ocelli::testing::tiny_model() << std::flush)
    return 0;
  std::cerr << "usage: make_tiny_model FILE\n";
  return 1;
}
