#include <map>
#include <utility>

#include "pipeline/capture/failures.h"
#include "pipeline/capture/rtp/depacketizer.h"
#include "pipeline/media/bitstream.h"
#include "pipeline/media/jpeg_header.h"

namespace ocelli::rtp {
namespace {

using Tables = std::vector<JpegHeader::Table>;

constexpr std::size_t main_header_bytes = 8;
constexpr int with_restarts = 64;      // is added to the type
constexpr int first_own_tables = 128;  // a lower Q is a quality
constexpr std::uint32_t start_of_image = 0xFFD8;
constexpr std::uint32_t end_of_image = 0xFFD9;

const Failure no_size{CameraState::offline, "the camera does not say how large its JPEG pictures are",
                      Cause::unsupported_codec};

// Takes a header of four bytes off the front. It is 0 if there is none.
std::uint32_t take_word(Bytes& bytes) {
  const Bytes word = bytes.first(std::min<std::size_t>(4, bytes.size()));
  bytes = bytes.subspan(word.size());
  return word.size() == 4 ? number_in(word) : 0;
}

Tables take_tables(Bytes& bytes) {
  const std::uint32_t header = take_word(bytes);
  Bytes data = bytes.first(std::min<std::size_t>(header & 0xFFFF, bytes.size()));
  bytes = bytes.subspan(data.size());
  Tables tables;
  for (std::uint32_t wide = header >> 16 & 0xFF; tables.size() < 3; wide >>= 1) {
    const std::size_t size = (wide & 1) != 0 ? 128 : 64;
    if (data.size() < size) break;
    const Bytes table = data.first(size);
    tables.emplace_back(table.begin(), table.end());
    data = data.subspan(size);
  }
  return tables;
}

// ONVIF puts a frame header into an extension whose profile is the start of an image.
std::optional<Size> size_in_extension(const Packet& packet) {
  if (packet.extension_profile != start_of_image) return std::nullopt;
  std::vector<std::uint8_t> image(2 + packet.extension.size());
  image[0] = 0xFF;
  image[1] = 0xD8;
  std::ranges::copy(packet.extension, image.begin() + 2);
  return jpeg_size(image);
}

// A packet has a byte for a side's eighths, so a side past 2040 pixels comes as 0 or wraps.
int side(int eighths, int described) {
  const bool wrapped = described > 8 * 255 && ceil_div(described, 8) % 256 == eighths;
  return eighths == 0 || wrapped ? described : 8 * eighths;
}

class JpegDepacketizer final : public Depacketizer {
 public:
  explicit JpegDepacketizer(const Setting& setting)
      : listener_(setting.listener),
        described_size_(setting.track.size().value_or(Size{})),
        fps_(setting.track.fps()) {}

  void push(const Packet& packet) override {
    gap_ = gap_ || packet.missing > 0 || packet.restarted;
    if (packet.payload.size() > main_header_bytes) take(packet);
    if (image_.size() > max_access_unit_bytes) return listener_.on_failure(failures::too_large);
    if (image_.empty() || gap_) return;
    marked_ = marked_ || packet.marker;
    if (has_end() || (marked_ && markers_proved_ && !markers_lie_)) deliver();
  }

  bool holding() const override { return !image_.empty() && marked_ && !markers_lie_; }
  void quiet() override {
    if (holding()) deliver();
  }

 private:
  void take(const Packet& packet) {
    const std::size_t offset = number_in(packet.payload.subspan(1, 3));
    Bytes data = packet.payload.subspan(main_header_bytes);
    const int restart_interval =
        (packet.payload[4] & with_restarts) != 0 ? static_cast<int>(take_word(data) >> 16) : 0;
    if (offset == 0) {
      if (marked_ && !gap_) markers_proved_ = true;
      if (!image_.empty()) gap_ && (!marked_ || markers_lie_) ? lose() : deliver();
      time_ = packet.time;
      scan_bytes_ = 0;
      start_image(packet, restart_interval, data);
    } else if (gap_ && (offset != scan_bytes_ || packet.time != time_)) {
      if (holding()) deliver();
      if (!image_.empty() || packet.time != time_) lose();
      time_ = packet.time;
    } else if (marked_) {
      markers_lie_ = true;
    }
    if (!image_.empty() || offset == 0) {
      if (usable_) image_.insert(image_.end(), data.begin(), data.end());
      scan_bytes_ += data.size();
    }
    arrival_ = packet.arrival;
    gap_ = marked_ = false;
  }

  // Takes the tables off the front of `data`.
  void start_image(const Packet& packet, int restart_interval, Bytes& data) {
    const Bytes main = packet.payload;
    JpegHeader header{.size = size_in_extension(packet).value_or(
                          Size{side(main[6], described_size_.width), side(main[7], described_size_.height)}),
                      .full_height_chroma = (main[4] & 1) == 0,
                      .restart_interval = restart_interval,
                      .quality = main[5]};
    usable_ = true;
    if (header.quality >= first_own_tables) {
      Tables& known = tables_[header.quality];
      if (Tables tables = take_tables(data); !tables.empty()) known = std::move(tables);
      header.quantizers = known;
    }
    if (data.size() >= 2 && number_in(data.first(2)) == start_of_image) return;  // it has kept its own header
    usable_ = header.quality < first_own_tables || !header.quantizers.empty();
    if (!usable_) return;
    if (header.size.pixels() == 0) return listener_.on_failure(no_size);
    if (header != header_) header_bytes_ = (header_ = std::move(header)).bytes();
    image_ = header_bytes_;
  }

  bool has_end() const { return image_.size() >= 2 && number_in(Bytes(image_).last(2)) == end_of_image; }

  void deliver() {
    if (!has_end()) image_.insert(image_.end(), {0xFF, 0xD9});
    const std::optional<Size> size = jpeg_size(image_);
    if (!size) return lose();
    if (!format_ || format_->size != *size) {
      StreamFormat format{
          .codec = Codec::mjpeg, .size = *size, .declared_fps = fps_, .colorimetry = {.full_range = true}};
      format.description = description_of(format);
      format_ = std::make_shared<const StreamFormat>(std::move(format));
    }
    const auto bytes = std::make_shared<const std::vector<std::uint8_t>>(image_);
    image_.clear();
    listener_.on_access_unit({.bytes = *bytes,
                              .owner = bytes,
                              .format = format_,
                              .time = time_,
                              .arrival = arrival_,
                              .keyframe = true,
                              .disposable = true},
                             false);
  }

  void lose() {
    image_.clear();
    if (format_) listener_.on_access_unit({.format = format_, .time = time_, .arrival = arrival_}, true);
  }

  ConnectionListener& listener_;
  const Size described_size_;
  const double fps_;

  std::map<int, Tables> tables_;  // by Q, as a camera need send them only once
  JpegHeader header_;
  std::vector<std::uint8_t> header_bytes_;
  std::shared_ptr<const StreamFormat> format_;

  std::vector<std::uint8_t> image_;  // so far; empty while none is being gathered
  bool usable_ = false;
  std::size_t scan_bytes_ = 0;
  MediaTime time_{};
  Instant arrival_;

  // Since the latest fragment.
  bool gap_ = false;
  bool marked_ = false;

  bool markers_proved_ = false;
  bool markers_lie_ = false;
};

}  // namespace

std::unique_ptr<Depacketizer> open_jpeg_depacketizer(const Setting& setting) {
  return std::make_unique<JpegDepacketizer>(setting);
}

}  // namespace ocelli::rtp
