#include <utility>

#include "pipeline/capture/failures.h"
#include "pipeline/capture/rtp/depacketizer.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/media/nal/access_unit_assembler.h"

namespace ocelli::rtp {
namespace {

constexpr std::size_t largest_kept_buffer = 256 << 10;  // a larger one is freed after its keyframe
constexpr std::size_t order_number_bytes = 2;           // H.265's DONL
constexpr int most_missing = 0xFFFF;
// Numbers that jump after such a silence have not merely started anew.
constexpr std::chrono::milliseconds shortest_outage{300};

// Part of a NAL unit.
struct Fragment {
  bool first = false;
  bool last = false;
  std::array<std::uint8_t, 2> header{};  // the whole unit's
  Bytes data;
};

bool has_order_numbers(const RtpFormat& format) {
  const auto positive = [&](const char* name) {
    return format.parameter(name).find_first_of("123456789") != std::string_view::npos;
  };
  return positive("sprop-max-don-diff") || positive("sprop-depack-buf-nalus");
}

Bytes after(Bytes bytes, std::size_t count) {
  return bytes.subspan(std::min(count, bytes.size()));
}

class NalDepacketizer final : public Depacketizer {
 public:
  NalDepacketizer(Codec codec, const Setting& setting)
      : h265_(codec == Codec::h265),
        syntax_(*traits_of(codec)->nal_syntax),
        header_bytes_(syntax_.header_bytes()),
        order_bytes_(h265_ && has_order_numbers(setting.format) ? order_number_bytes : 0),
        delivery_(setting.delivery),
        listener_(setting.listener),
        assembler_(
            syntax_,
            [this](AccessUnit unit, bool after_gap) { listener_.on_access_unit(std::move(unit), after_gap); },
            nal::Pace::live) {
    assembler_.describe(setting.format.parameter_sets());
  }

  void push(const Packet& packet) override {
    if (unit_.size() + assembler_.held_bytes() > max_access_unit_bytes) {
      return listener_.on_failure(failures::too_large);
    }
    const bool outage = packet.restarted && packet.arrival - stamp_.arrival >= shortest_outage;
    missing_ = outage ? most_missing : std::min(missing_ + packet.missing, most_missing);
    restarted_ = restarted_ || packet.restarted;
    if (packet.payload.size() >= header_bytes_ && !is_aside(packet.payload)) {
      take(packet);
      missing_ = 0;
      restarted_ = false;
    }
    if (packet.marker && unit_.empty() && missing_ == 0) assembler_.mark();
  }

  bool holding() const override { return assembler_.holding(); }
  void quiet() override { assembler_.quiet(); }

 private:
  int type_of(Bytes payload) const { return h265_ ? payload[0] >> 1 & 0x3F : payload[0] & 0x1F; }
  bool is_aggregate(Bytes payload) const { return type_of(payload) == (h265_ ? 48 : 24); }
  bool is_fragment(Bytes payload) const { return type_of(payload) == (h265_ ? 49 : 28); }

  // Whether it is something needless between two fragments, which belong together all the same.
  bool is_aside(Bytes payload) const {
    if (is_fragment(payload)) return payload.size() == header_bytes_;
    if (unit_.empty() || is_aggregate(payload)) return false;
    const Bytes unit = nal::take_unit(payload);
    return payload.empty() && (unit.empty() || syntax_.kind(unit) == nal::Kind::needless);
  }

  Fragment read_fragment(Bytes payload) const {
    const int flags = payload[header_bytes_];
    const int first_byte =
        h265_ ? (payload[0] & 0x81) | (flags & 0x3F) << 1 : (payload[0] & 0xE0) | (flags & 0x1F);
    const bool first = (flags & 0x80) != 0;
    return {.first = first,
            .last = (flags & 0x40) != 0,
            .header = {static_cast<std::uint8_t>(first_byte), payload[1]},
            .data = after(payload, header_bytes_ + 1 + (first ? order_bytes_ : 0))};
  }

  void take(const Packet& packet) {
    const Bytes payload = packet.payload;
    const auto fragment = is_fragment(payload) ? std::optional(read_fragment(payload)) : std::nullopt;
    if (fragment && !fragment->first) return continue_unit(*fragment, packet);

    // Without a gap, a unit that is still open lacks only the flag on its last fragment.
    const bool gap = missing_ > 0 || restarted_;
    if (!unit_.empty()) gap ? cut_unit() : end_unit();
    if (gap) assembler_.gap(missing_);
    stamp_ = {packet.time, packet.arrival};
    just_ended_ = false;
    if (fragment) {
      unit_.assign(fragment->header.begin(), fragment->header.begin() + header_bytes_);
      add_fragment(*fragment, packet);
    } else if (is_aggregate(payload)) {
      take_aggregate(after(payload, header_bytes_ + order_bytes_));
    } else if (order_bytes_ > 0) {
      const Bytes data = after(payload, header_bytes_ + order_bytes_);
      unit_.assign(payload.begin(), payload.begin() + header_bytes_);
      unit_.insert(unit_.end(), data.begin(), data.end());
      end_unit();
    } else {
      assembler_.add(payload, stamp_);
    }
  }

  void take_aggregate(Bytes rest) {
    while (rest.size() > 2) {
      const std::size_t size = number_in(rest.first(2));
      rest = rest.subspan(2);
      if (size > rest.size()) return assembler_.add_cut(rest, stamp_);
      assembler_.add(rest.first(size), stamp_);
      rest = after(rest, size + order_bytes_ / 2);
    }
  }

  void continue_unit(const Fragment& fragment, const Packet& packet) {
    const bool same_picture = packet.time == stamp_.time;
    if (unit_.empty()) {
      if (missing_ > 0 || restarted_) return lose_unit(fragment);
      if (!std::exchange(just_ended_, false) || !same_picture) return;
      ends_lie_ = true;
      return assembler_.lose_slice();
    }
    // Nothing in a fragment shows whether the one before is missing, so a gap is believed unless this
    // sender's others have all been harmless.
    const bool numbers_lie = delivery_ == Delivery::reliable && !has_lost_ && assembler_.gaps_are_harmless();
    if (same_picture ? missing_ == 0 || numbers_lie : missing_ == 0 && !restarted_) {
      return add_fragment(fragment, packet);
    }
    assembler_.add_cut(unit_, stamp_);
    unit_.clear();
    if (!same_picture) lose_unit(fragment);
  }

  void add_fragment(const Fragment& fragment, const Packet& packet) {
    unit_.insert(unit_.end(), fragment.data.begin(), fragment.data.end());
    stamp_.arrival = packet.arrival;
    just_ended_ = fragment.last && (!ends_lie_ || packet.marker);
    if (just_ended_) end_unit();
  }

  void end_unit() {
    assembler_.add(unit_, stamp_);
    unit_.clear();
    if (unit_.capacity() > largest_kept_buffer) unit_.shrink_to_fit();
  }

  // Its last fragment is lost.
  void cut_unit() {
    has_lost_ = true;
    assembler_.add_cut(unit_, stamp_);
    unit_.clear();
  }

  // Its first fragment is lost.
  void lose_unit(const Fragment& fragment) {
    has_lost_ = true;
    just_ended_ = false;
    assembler_.gap(missing_);
    if (syntax_.kind(fragment.header) == nal::Kind::slice) assembler_.lose_slice();
  }

  const bool h265_;
  const nal::Syntax& syntax_;
  const std::uint8_t header_bytes_;
  const std::size_t order_bytes_;
  const Delivery delivery_;
  ConnectionListener& listener_;
  nal::AccessUnitAssembler assembler_;

  std::vector<std::uint8_t> unit_;  // the fragments so far
  nal::AccessUnitAssembler::Stamp stamp_;
  // Since the latest packet that was taken.
  int missing_ = 0;
  bool restarted_ = false;
  bool just_ended_ = false;  // that packet was a unit's last fragment

  // What the sender has been seen to do.
  bool ends_lie_ = false;  // it flags other fragments as the last
  bool has_lost_ = false;  // a gap surely lost something
};

}  // namespace

std::unique_ptr<Depacketizer> open_nal_depacketizer(Codec codec, const Setting& setting) {
  return std::make_unique<NalDepacketizer>(codec, setting);
}

}  // namespace ocelli::rtp
