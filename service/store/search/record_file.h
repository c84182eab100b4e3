#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/scene/search/sightings.h"

// The two kinds of file that hold the search record, as docs/reference/search.md describes them. What reads
// one throws `damaged` if it is malformed or a later version's, and `unavailable` if the disk fails.
namespace ocelli::search {

using ByCamera = std::map<std::string, std::string>;

// A camera's sightings as a sealed file holds them, and back. They must be tidy.
std::string make_block(const Sightings& sightings);
Sightings read_block(std::string_view block);

// A sealed file has a block for each camera, after an index.
std::string make_sealed(const ByCamera& blocks);
// Replaces the file in one step, which survives a power cut.
void write_whole(const std::filesystem::path& path, std::string_view bytes);

class SealedFile {
 public:
  // Throws `not_found` if it has been removed.
  explicit SealedFile(std::filesystem::path path);
  ~SealedFile();
  SealedFile(const SealedFile&) = delete;
  SealedFile& operator=(const SealedFile&) = delete;

  // Empty if it has none, or that was wiped.
  std::string block(const std::string& camera) const;
  ByCamera blocks() const;
  // Writes zeros over the block, which needs no room. They are not yet synchronised.
  void wipe(const std::string& camera) const;

 private:
  struct Place {
    std::string_view camera;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  template <typename Visit>
  void for_each_place(Visit visit) const;
  Place place_of(const std::string& camera) const;
  std::string read(std::size_t offset, std::size_t size) const;

  std::filesystem::path path_;
  int file_;
  std::size_t size_ = 0;
  std::string index_;
};

// A journal is a heading, and then entries that each hold some cameras' encoded sightings.
std::string journal_heading();
std::string journal_entry(const ByCamera& encoded);
// Cuts the file to `offset`, where a write that failed may have left a part, and adds the bytes.
void write_at(const std::filesystem::path& path, std::size_t offset, std::string_view bytes);
// Up to the first entry that is torn.
std::vector<ByCamera> read_journal(std::string_view bytes);

}  // namespace ocelli::search
