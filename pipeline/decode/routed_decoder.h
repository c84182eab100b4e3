#pragma once

#include <memory>
#include <string>

#include "vision/device.h"

namespace ocelli {

// One stream's decoder: in the device's hardware or in software as the choice allows, and a new one when the
// format changes. One thread at a time.
class RoutedDecoder {
 public:
  using PictureHandler = std::function<void(const DecodedPicture&, FrameRing& ring_for_it)>;

  RoutedDecoder(Device& device, DecoderChoice choice) : device_(device), choice_(choice) {}

  // Throws `failed_precondition` if the device can never honour the choice.
  static void check(const Device& device, DecoderChoice choice);

  // For the decoders opened from now on.
  void choose(DecoderPlan plan) {
    choice_ = plan.choice;
    shared_ = plan.shared;
  }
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
  // Slow, like opening.
  void close();

  DecodeRoute route() const;
  Memory memory() const { return decoder_ ? decoder_->memory() : Memory::host; }
  // Why it decodes in software on a GPU, unless that was the choice.
  const std::string& fallback_reason() const { return fallback_reason_; }

 private:
  void open(const AccessUnit& unit, const PictureHandler& handler);
  bool open_in_hardware(const AccessUnit& unit, const PictureHandler& handler);
  template <typename Call>
  void closing_on_failure(const Call& call);
  Decoder::PictureHandler with_ring(const PictureHandler& handler) const;

  Device& device_;
  DecoderChoice choice_;
  bool shared_ = false;
  std::unique_ptr<Decoder> decoder_;
  bool unfinished_ = false;
  StreamFormat format_;
  std::string fallback_reason_;
};

}  // namespace ocelli
