// The coded video that cameras and files hold.
#include "pipeline/capture/rtp_track.h"
#include "pipeline/media/bitstream.h"
#include "pipeline/media/nal/access_unit_assembler.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

// A string has a byte to spare after its end, which would hide an overrun by one.
std::vector<std::uint8_t> bytes_of(std::string_view input) {
  return {input.begin(), input.end()};
}

void check(const AccessUnit& unit, bool after_gap) {
  require(unit.format && unit.format->size.width > 0 && unit.format->size.height > 0);
  require(unit.format->reference_frames >= 0 && unit.format->reference_frames <= 16);
  require(after_gap ? !unit.keyframe : !unit.bytes.empty());
  require(unit.recovery_frames >= 0 && !(unit.keyframe && unit.leading));
}

const Target bitstream("bitstream", [](const std::string& input) {
  const std::vector<std::uint8_t> bytes = bytes_of(input);
  jpeg_size(bytes);
  for (const nal::Syntax* syntax : {&nal::h264_syntax(), &nal::h265_syntax()}) {
    nal::AccessUnitAssembler assembler(*syntax, check);
    assembler.add(bytes, {});
    assembler.flush();
  }
});

class Checker final : public ConnectionListener {
 public:
  bool may_log_in() override { return true; }
  void on_progress() override {}
  void on_access_unit(AccessUnit unit, bool after_gap) override {
    if (unit.format->codec != Codec::other) check(unit, after_gap);
  }
  void on_failure(const Failure&) override { require(!std::exchange(failed_, true)); }
  void on_redirect(const std::string&) override {}

 private:
  bool failed_ = false;
};

// A format's parameters, and then packets. Those of another encoding than is declared reach its depacketizer.
const Target rtp("rtp", [](const std::string& input) {
  const std::vector<std::string> parts = split(input, "<packet>");
  const TrackDescription description{{{96, "H264", 90000, parts[0]}},
                                     {{"x-dimensions", parts[0]}, {"framerate", parts[0]}}};
  Checker checker;
  RtpTrack track(description,
                 input.size() % 2 == 0 ? RtpTrack::Delivery::reliable : RtpTrack::Delivery::lossy, checker);
  Instant now;
  for (const std::string& packet : parts) track.push(bytes_of(packet), now += std::chrono::milliseconds(100));
  track.quiet();
});

}  // namespace
}  // namespace ocelli::fuzz
