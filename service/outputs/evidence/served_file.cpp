#include "service/outputs/evidence/served_file.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "vision/error.h"

namespace ocelli {

void ServedFile::append(std::string bytes) {
  parts_.push_back({size() + bytes.size(), bytes.size(), std::move(bytes)});
}

void ServedFile::append(const std::filesystem::path& file, std::uint64_t offset, std::uint64_t bytes) {
  if (parts_.empty() || parts_.back().file != file.native() ||
      parts_.back().offset + parts_.back().size != offset)
    parts_.push_back({.end = size(), .file = file, .offset = offset});
  parts_.back().end += bytes;
  parts_.back().size += bytes;
}

void ServedFile::append(ServedFile rest) {
  for (Part& part : rest.parts_) {
    part.end = size() + part.size;
    parts_.push_back(std::move(part));
  }
}

std::uint64_t ServedFile::memory_bytes() const {
  std::uint64_t bytes = 0;
  for (const Part& part : parts_) bytes += sizeof part + part.bytes.size() + part.file.size();
  return bytes;
}

std::string ServedFile::read(std::uint64_t offset, std::uint64_t bytes) const {
  std::string read(std::min(bytes, size() - std::min(size(), offset)), '\0');
  auto part = std::ranges::upper_bound(parts_, offset, {}, &Part::end);
  for (std::size_t done = 0; done < read.size(); ++part) {
    const std::uint64_t within = offset + done - (part->end - part->size);
    const std::size_t count = std::min(read.size() - done, part->size - within);
    if (part->file.empty()) {
      part->bytes.copy(&read[done], count, within);
    } else if (!std::ifstream(part->file, std::ios::binary)
                    .seekg(static_cast<std::streamoff>(part->offset + within))
                    .read(&read[done], static_cast<std::streamsize>(count))) {
      throw Error(ErrorCode::not_found, "the video was removed while it was being read");
    }
    done += count;
  }
  return read;
}

}  // namespace ocelli
