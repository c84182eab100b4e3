#include "service/store/search/record_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

#include "pipeline/scene/search/coding.h"
#include "service/store/draft_file.h"
#include "vision/error.h"

namespace ocelli::search {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view sealed_magic = "OcSr";
constexpr std::string_view journal_magic = "OcSj";
constexpr std::uint32_t format_version = 1;
constexpr std::size_t heading_bytes = 8;  // the magic and the version
constexpr std::size_t frame_bytes = 8;    // before an index or an entry: its length and its CRC-32
// Five minutes of the most tracks at the most steps take a seventh of this.
constexpr std::int64_t most_block_bytes = 16 << 20;

Error disk_failure(const char* verb, const fs::path& path) {
  const int cause = errno;
  return {cause == ENOENT ? ErrorCode::not_found : ErrorCode::unavailable,
          fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(cause))};
}

std::string word(std::size_t value) {
  std::string bytes;
  for (int shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<char>(value >> shift));
  return bytes;
}

std::uint32_t take_word(ByteReader& reader) {
  std::uint32_t value = 0;
  for (int shift = -8; const char byte : reader.take(4))
    value |= std::uint32_t{static_cast<std::uint8_t>(byte)} << (shift += 8);
  return value;
}

const Bytef* as_bytes(std::string_view text) {
  return reinterpret_cast<const Bytef*>(text.data());
}

std::string framed(const std::string& contents) {
  return word(contents.size()) + word(crc32_z(0, as_bytes(contents), contents.size())) + contents;
}

std::string_view take_framed(ByteReader& reader) {
  const std::uint32_t size = take_word(reader);
  const std::uint32_t sum = take_word(reader);
  const std::string_view contents = reader.take(size);
  if (crc32_z(0, as_bytes(contents), size) != sum) throw Error(ErrorCode::damaged, "its checksum is wrong");
  return contents;
}

void take_heading(ByteReader& reader, std::string_view magic) {
  if (reader.take(magic.size()) != magic) throw Error(ErrorCode::damaged, "it is no search record");
  if (const auto version = take_word(reader); version != format_version) {
    throw Error(ErrorCode::damaged,
                fmt::format("its format is version {}, and this Ocelli reads {}", version, format_version));
  }
}

void write_into(const fs::path& path, int flags, std::size_t offset, std::string_view bytes, bool cut) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
  if (file < 0) throw disk_failure("write", path);
  const std::shared_ptr<const void> closer(nullptr, [file](const void*) { close(file); });
  if (cut && ftruncate(file, static_cast<off_t>(offset)) != 0) throw disk_failure("write", path);
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written <= 0) throw disk_failure("write", path);
    bytes.remove_prefix(written);
    offset += written;
  }
}

// A block starts with its length before deflating, which is never zero.
std::string unless_wiped(std::string block) {
  if (std::ranges::all_of(block, [](char byte) { return byte == 0; })) block.clear();
  return block;
}

}  // namespace

std::string make_block(const Sightings& sightings) {
  const std::string plain = encode(sightings);
  std::string block;
  put_number(block, plain.size());
  const std::size_t start = block.size();
  uLongf size = compressBound(plain.size());
  block.resize(start + size);
  if (compress(reinterpret_cast<Bytef*>(&block[start]), &size, as_bytes(plain), plain.size()) != Z_OK)
    throw Error(ErrorCode::resource_exhausted, "there is no memory to compress the search record");
  block.resize(start + size);
  return block;
}

Sightings read_block(std::string_view block) {
  ByteReader reader(block);
  std::string plain(reader.number(most_block_bytes), '\0');
  uLongf size = plain.size();
  const std::string_view deflated = reader.rest();
  if (uncompress(reinterpret_cast<Bytef*>(plain.data()), &size, as_bytes(deflated), deflated.size()) !=
          Z_OK ||
      size != plain.size()) {
    throw Error(ErrorCode::damaged, "a block of it is damaged");
  }
  return decode(plain);
}

std::string make_sealed(const ByCamera& blocks) {
  std::string index;
  for (const auto& [camera, block] : blocks) {
    put_text(index, camera);
    put_number(index, block.size());
  }
  std::string bytes = std::string(sealed_magic) + word(format_version) + framed(index);
  for (const auto& entry : blocks) bytes += entry.second;
  return bytes;
}

void write_whole(const fs::path& path, std::string_view bytes) {
  DraftFile draft(path);
  write_into(draft.path(), 0, 0, bytes, false);
  draft.publish();
}

SealedFile::SealedFile(fs::path path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (file_ < 0) throw disk_failure("read", path_);
  try {
    size_ = std::max<off_t>(lseek(file_, 0, SEEK_END), 0);
    const std::string start = read(0, heading_bytes + frame_bytes);
    ByteReader heading(start);
    take_heading(heading, sealed_magic);
    const std::string frame = read(heading_bytes, frame_bytes + take_word(heading));
    ByteReader reader(frame);
    index_ = take_framed(reader);
  } catch (...) {
    close(file_);
    throw;
  }
}

SealedFile::~SealedFile() {
  close(file_);
}

std::string SealedFile::read(std::size_t offset, std::size_t size) const {
  std::string bytes(offset + size <= size_ ? size : 0, '\0');
  const ssize_t got = pread(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (got < 0) throw disk_failure("read", path_);
  if (std::cmp_not_equal(got, size)) throw Error(ErrorCode::damaged, "it is cut short");
  return bytes;
}

// Until `visit` returns false.
template <typename Visit>
void SealedFile::for_each_place(Visit visit) const {
  Place place{.offset = heading_bytes + frame_bytes + index_.size()};
  for (ByteReader reader(index_); !reader.rest().empty(); place.offset += place.size) {
    place.camera = reader.text();
    place.size = reader.number(2 * most_block_bytes);
    if (!visit(place)) return;
  }
}

SealedFile::Place SealedFile::place_of(const std::string& camera) const {
  Place found;
  for_each_place([&](const Place& place) {
    if (place.camera == camera) found = place;
    return found.camera.empty();
  });
  return found;
}

std::string SealedFile::block(const std::string& camera) const {
  const Place place = place_of(camera);
  return unless_wiped(read(place.offset, place.size));
}

ByCamera SealedFile::blocks() const {
  ByCamera all;
  for_each_place([&](const Place& place) {
    if (auto block = unless_wiped(read(place.offset, place.size)); !block.empty())
      all.emplace(place.camera, std::move(block));
    return true;
  });
  return all;
}

void SealedFile::wipe(const std::string& camera) const {
  const Place place = place_of(camera);
  write_into(path_, 0, place.offset, std::string(place.size, '\0'), false);
}

std::string journal_heading() {
  return std::string(journal_magic) + word(format_version);
}

std::string journal_entry(const ByCamera& encoded) {
  std::string contents;
  for (const auto& [camera, bytes] : encoded) {
    put_text(contents, camera);
    put_text(contents, bytes);
  }
  return framed(contents);
}

void write_at(const fs::path& path, std::size_t offset, std::string_view bytes) {
  write_into(path, O_CREAT, offset, bytes, true);
}

std::vector<ByCamera> read_journal(std::string_view bytes) {
  std::vector<ByCamera> entries;
  if (bytes.empty()) return entries;
  ByteReader reader(bytes);
  take_heading(reader, journal_magic);
  try {
    while (!reader.rest().empty()) {
      ByCamera entry;
      for (ByteReader contents(take_framed(reader)); !contents.rest().empty();) {
        const std::string camera(contents.text());
        entry[camera] = contents.text();
      }
      entries.push_back(std::move(entry));
    }
  } catch (const Error&) {
    return entries;  // as a crash in the middle of a write leaves it
  }
  return entries;
}

}  // namespace ocelli::search
