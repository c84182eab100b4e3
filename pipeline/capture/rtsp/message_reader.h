#pragma once

#include <variant>

#include "pipeline/capture/rtsp/message.h"
#include "pipeline/capture/rtsp/packet.h"

namespace ocelli::rtsp {

// An RTP or RTCP packet on the RTSP connection (RFC 2326, section 10.12). It points into the reader's input.
struct InterleavedFrame {
  int channel = 0;
  Packet packet;
};

// Cuts what a camera sends into messages and frames, and passes over whatever else is between them.
// GStreamer's reader makes several system calls for each packet, and gives up at the first stray byte. One
// thread at a time.
class MessageReader {
 public:
  using Item = std::variant<std::monostate, InterleavedFrame, Message>;

  // The most that next() leaves of its input when it has no item.
  static constexpr std::size_t max_unread_bytes = 4 + 65535;

  // Takes the next item off the front of `input`. Without a whole one, what it leaves must be offered again,
  // with more behind it.
  Item next(std::string_view& input);

  // Low channels are always expected.
  void expect_channel(int channel) { channel_ = channel; }
  bool has_skipped() const { return has_skipped_; }

 private:
  enum class Part { none, start_line, headers, overlong_line, body };
  enum class Match { no, perhaps, yes };

  static Match starts_message(std::string_view input);
  Match starts_frame(std::string_view input) const;
  Item take_frame(std::string_view& input);
  // Where a frame cuts the line at the front of `input` short, if one does.
  std::optional<std::size_t> frame_in_line(std::string_view input) const;
  void skip_byte(std::string_view& input);
  // Each says whether the message is then whole. `perhaps` needs more input.
  Match take_text(std::string_view& input);
  bool take_line(std::string_view& input, std::size_t size);
  bool take_body(std::string_view& input);
  Message finish();

  Part part_ = Part::none;
  Message message_;
  std::optional<std::size_t> body_bytes_;  // empty for a description of unstated length
  int channel_ = 0;
  std::optional<std::uint32_t> ssrc_;  // of the latest RTP packet
  bool in_step_ = true;                // nothing was skipped since the last item
  bool has_skipped_ = false;
};

}  // namespace ocelli::rtsp
