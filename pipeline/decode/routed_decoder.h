#pragma once

#include <memory>
#include <string>

#include "pipeline/decode/software_decoder.h"
#include "vision/device.h"

namespace ocelli {

// One stream's decoder: in the device's hardware or in software as the choice allows, and a new one when the
// format changes. One thread at a time.
class RoutedDecoder {
 public:
  using PictureHandler = std::function<void(const DecodedPicture&, FrameRing& ring_for_it)>;
  // Takes a hardware decoder that software replaces, and closes it on another thread.
  using Closer = std::function<void(std::unique_ptr<Decoder>)>;

  RoutedDecoder(Device& device, DecoderChoice choice, Closer closer = {})
      : device_(device), plan_{choice}, closer_(std::move(closer)) {}

  // Throws `failed_precondition` if the device can never honour the choice.
  static void check(const Device& device, DecoderChoice choice);

  // The next access unit, which must be a keyframe, gets a new decoder, and so on from there.
  void replace(DecoderPlan plan, Reordering reordering);
  // Whether decode() would have to open a decoder for this format, which is slow.
  bool must_open(const StreamFormat& format) const;
  // Throws `damaged` for an access unit that cannot be decoded. After any other error there is no decoder.
  void decode(const AccessUnit& unit, const PictureHandler& handler);
  // The same in steps, as Decoder has them. A decoder that must be opened does it all in the first.
  void start(const AccessUnit& unit, const PictureHandler& handler);
  void finish(const PictureHandler& handler);
  void await_copies();
  bool busy() const { return decoder_ && decoder_->busy(); }
  void flush(const PictureHandler& handler);
  // Whoever takes it closes it, which is slow, like opening.
  std::unique_ptr<Decoder> release() { return std::move(decoder_); }

  DecodeRoute route() const;
  Memory memory() const { return decoder_ ? decoder_->memory() : Memory::host; }
  // Why it decodes in software on a GPU, unless that was the choice.
  const std::string& fallback_reason() const { return fallback_reason_; }
  // That reason was a damaged keyframe, so another may well do for the hardware.
  bool provisional() const { return provisional_; }

 private:
  void open(const AccessUnit& unit, const PictureHandler& handler);
  void close() { decoder_ = nullptr; }
  bool open_in_hardware(const AccessUnit& unit, const PictureHandler& handler);
  template <typename Call>
  void closing_on_failure(const Call& call);
  Decoder::PictureHandler with_ring(const PictureHandler& handler) const;

  Device& device_;
  DecoderPlan plan_;
  Reordering reordering_ = Reordering::as_allowed;
  const Closer closer_;
  std::unique_ptr<Decoder> decoder_;
  bool unfinished_ = false;
  std::shared_ptr<const StreamFormat> format_;  // null if the decoder is to be replaced
  std::string fallback_reason_;
  bool provisional_ = false;
};

}  // namespace ocelli
