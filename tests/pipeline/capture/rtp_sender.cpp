#include "tests/pipeline/capture/rtp_sender.h"

#include "pipeline/media/nal/annex_b.h"

namespace ocelli::testing {
namespace {

constexpr std::chrono::milliseconds frame_time{40};

}  // namespace

Data big_endian(std::uint64_t value, int bytes) {
  Data data;
  while (bytes-- > 0) data += static_cast<char>(value >> 8 * bytes);
  return data;
}

Data data_of(const AccessUnit& unit) {
  return {unit.bytes.begin(), unit.bytes.end()};
}

std::vector<Data> nal_units_of(const AccessUnit& unit) {
  std::vector<Data> units;
  for (nal::Bytes rest = unit.bytes; !rest.empty();) {
    const nal::Bytes next = nal::take_unit(rest);
    units.emplace_back(next.begin(), next.end());
  }
  return units;
}

std::vector<Data> fragments_of(const Data& unit, Codec codec, std::size_t size) {
  if (unit.size() <= size) return {unit};
  const bool h265 = codec == Codec::h265;
  const Data header = h265 ? Data{49 << 1, unit[1]} : big_endian((unit[0] & 0xE0) | 28, 1);
  const int type = h265 ? unit[0] >> 1 : unit[0] & 0x1F;
  std::vector<Data> fragments;
  for (std::size_t at = header.size(); at < unit.size(); at += size) {
    const int flags = (fragments.empty() ? 0x80 : 0) | (at + size >= unit.size() ? 0x40 : 0);
    fragments.push_back(header + big_endian(flags | type, 1) + unit.substr(at, size));
  }
  return fragments;
}

Drafts drafts_of(const std::vector<AccessUnit>& clip,
                 const std::function<std::vector<Data>(const AccessUnit&)>& payloads_of) {
  Drafts drafts;
  for (int i = 0; i < std::ssize(clip); ++i) {
    const MediaTime reordering = clip[i].time - clip[0].time - i * frame_time;
    for (Data& payload : payloads_of(clip[i])) {
      drafts.push_back(
          {.payload = std::move(payload), .picture = i, .more_ticks = reordering.count() * 9 / 100});
    }
    drafts.back().marker = true;
  }
  return drafts;
}

void TrackRecorder::send(const Drafts& drafts) {
  for (const DraftPacket& draft : drafts) {
    sequence_ += draft.step;
    now_ = Instant{} + draft.picture * frame_time;
    const Data packet = big_endian(0x80 | draft.flags, 1) +
                        big_endian((draft.marker ? 0x80 : 0) | draft.type, 1) + big_endian(sequence_, 2) +
                        big_endian(draft.picture * 3600 + draft.more_ticks, 4) + big_endian(draft.ssrc, 4) +
                        draft.payload;
    if (!draft.lost) track_.push(std::vector<std::uint8_t>(packet.begin(), packet.end()), now_);
  }
}

void TrackRecorder::on_access_unit(AccessUnit unit, bool after_gap) {
  gaps += after_gap && !usable.empty() ? 1 : 0;
  blind_ = (blind_ && !unit.keyframe) || (after_gap && !(unit.keyframe && usable.empty()));
  if (blind_) return;
  delays.push_back(static_cast<int>((now_ - unit.arrival) / frame_time));
  usable.push_back(std::move(unit));
}

}  // namespace ocelli::testing
