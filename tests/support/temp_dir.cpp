#include "tests/support/temp_dir.h"

#include <cstdlib>
#include <fstream>
#include <string>
#include <system_error>

namespace ocelli::testing {

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "ocelli-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempDir::write(std::string_view name, std::string_view content) const {
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

}  // namespace ocelli::testing
