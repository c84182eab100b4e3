#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ocelli {

// A file that is made of bytes in memory and of stretches of other files, and is read without being copied
// whole. Once it is made, any thread may read it.
class ServedFile {
 public:
  void append(std::string bytes);
  void append(const std::filesystem::path& file, std::uint64_t offset, std::uint64_t bytes);
  void append(ServedFile rest);

  std::uint64_t size() const { return parts_.empty() ? 0 : parts_.back().end; }
  std::uint64_t memory_bytes() const;
  // Up to its end. Throws `not_found` if a file has gone since.
  std::string read(std::uint64_t offset, std::uint64_t bytes) const;

 private:
  struct Part {
    std::uint64_t end = 0;  // in the whole
    std::uint64_t size = 0;
    std::string bytes;
    std::string file;  // in place of the bytes
    std::uint64_t offset = 0;
  };

  std::vector<Part> parts_;
};

}  // namespace ocelli
