#include "pipeline/capture/container.h"

#include <gst/base/gsttypefindhelper.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <fstream>
#include <string_view>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t sniffed_bytes = std::size_t{128} << 10;

class File {
 public:
  explicit File(const std::filesystem::path& path) : stream_(path, std::ios::binary) {
    if (!stream_) throw Error(ErrorCode::permission_denied, std::generic_category().message(errno));
    size_ = stream_.seekg(0, std::ios::end).tellg();
  }

  std::uint64_t size() const { return size_; }

  // Zeros past the end.
  std::string read(std::uint64_t at, std::size_t count) {
    std::string bytes(count, '\0');
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(at)).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  std::uint64_t number(std::uint64_t at, std::size_t count, std::endian order = std::endian::big) {
    std::string bytes = read(at, count);
    if (order == std::endian::little) std::ranges::reverse(bytes);
    std::uint64_t value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
    return value;
  }

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

// GStreamer's demuxers take a cut for the end of the file, as the test TheDemuxersAloneMissACut shows, so
// each container's outermost sizes are checked here.

bool mp4_cut_short(File& file) {
  bool has_index = false;
  for (std::uint64_t at = 0; at + 8 <= file.size();) {
    const std::string type = file.read(at + 4, 4);
    std::uint64_t size = file.number(at, 4);
    if (size == 1) size = file.number(at + 8, 8);
    // Some recorders append data of their own, which is no box.
    if (size > file.size() - at) return !has_index || type == "mdat" || type == "moof";
    has_index = has_index || type == "moov";
    if (size < 8) break;  // 0 runs to the end of the file
    at += size;
  }
  return !has_index;
}

bool matroska_cut_short(File& file) {
  std::uint64_t at = 0;
  for (int element = 0; element < 2; ++element) {  // the header, then the segment
    at += 4;
    const int length = std::countl_zero(static_cast<std::uint8_t>(file.number(at, 1))) + 1;
    if (length > 8) return true;
    const std::uint64_t unknown = (std::uint64_t{1} << 7 * length) - 1;  // as a live recording leaves it
    const std::uint64_t size = file.number(at, length) & unknown;
    if (size == unknown) return false;
    at += length + size;
  }
  return at > file.size();
}

bool avi_cut_short(File& file) {
  std::uint64_t at = 0;
  while (file.read(at, 4) == "RIFF") at += at % 2 + 8 + file.number(at + 4, 4, std::endian::little);
  return at > file.size();
}

// A transport stream declares no end, but is made of whole packets.
bool transport_stream_cut_short(File& file) {
  const auto whole = [&](std::uint64_t packet, std::uint64_t sync_at) {
    return file.size() >= packet && file.number(file.size() - packet + sync_at, 1) == 0x47;
  };
  return !whole(188, 0) && !whole(192, 4) && !whole(204, 0);
}

struct Kind {
  std::string_view media_type;
  const char* demuxer = nullptr;
  bool (*cut_short)(File&) = nullptr;
  bool has_presentation_times = true;
};

constexpr std::array kinds = {
    Kind{"video/quicktime", "qtdemux", mp4_cut_short},
    Kind{"application/x-3gp", "qtdemux", mp4_cut_short},
    Kind{"video/x-matroska", "matroskademux", matroska_cut_short},
    Kind{"audio/x-matroska", "matroskademux", matroska_cut_short},
    Kind{"video/webm", "matroskademux", matroska_cut_short},
    Kind{"video/x-msvideo", "avidemux", avi_cut_short, false},
    Kind{"video/mpegts", "tsdemux", transport_stream_cut_short},
    Kind{"video/x-flv", "flvdemux"},
};

void require_regular_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto type = std::filesystem::status(path, error).type();
  if (type == std::filesystem::file_type::not_found) throw Error(ErrorCode::not_found, "no such file");
  if (error) throw Error(ErrorCode::permission_denied, error.message());
  if (type == std::filesystem::file_type::directory)
    throw Error(ErrorCode::invalid_argument, "it is a folder");
  if (type != std::filesystem::file_type::regular) {
    throw Error(ErrorCode::invalid_argument, "it is not a regular file");
  }
}

}  // namespace

Container inspect_container(const std::filesystem::path& path) {
  require_regular_file(path);
  File file(path);
  if (file.size() == 0) throw Error(ErrorCode::damaged, "the file is empty");

  gst::initialise();
  const std::string head = file.read(0, std::min<std::uint64_t>(file.size(), sniffed_bytes));
  const gst::Owner<GstCaps> caps(gst_type_find_helper_for_data(
      nullptr, reinterpret_cast<const guint8*>(head.data()), head.size(), nullptr));
  const std::string type(caps ? gst::media_type(caps.get()) : "");
  const std::string description = caps ? gst::Owner<char>(gst_caps_to_string(caps.get())).get() : "";
  if (const CodecTraits* bare = traits_of_media_type(type); bare && bare->parser.name) {
    return {.caps = description, .has_presentation_times = false};
  }
  const auto* kind = std::ranges::find(kinds, type, &Kind::media_type);
  if (kind == kinds.end()) {
    const std::string found = type.empty() ? "" : " but " + type;
    throw Error(ErrorCode::unsupported, "it is not a video file (MP4, MKV, AVI or TS)" + found);
  }
  return {description, kind->demuxer, kind->has_presentation_times, kind->cut_short && kind->cut_short(file)};
}

}  // namespace ocelli
