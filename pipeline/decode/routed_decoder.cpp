#include "pipeline/decode/routed_decoder.h"

#include <utility>

#include "pipeline/media/bitstream.h"
#include "vision/error.h"

namespace ocelli {

void RoutedDecoder::check(const Device& device, DecoderChoice choice) {
  const DeviceInfo& info = device.info();
  if (choice != DecoderChoice::hardware || info.decode_engines > 0) return;
  throw Error(ErrorCode::failed_precondition,
              "hardware decoding is not available: " +
                  (info.kind == DeviceKind::cpu ? "the device is the CPU" : info.no_hardware_decoding));
}

void RoutedDecoder::replace(DecoderPlan plan, Reordering reordering) {
  plan_ = plan;
  reordering_ = reordering;
  format_ = nullptr;
}

bool RoutedDecoder::must_open(const StreamFormat& format) const {
  return !decoder_ || !format_ || (&format != format_.get() && format != *format_);
}

template <typename Call>
void RoutedDecoder::closing_on_failure(const Call& call) {
  try {
    if (decoder_) call();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::damaged) close();
    throw;
  }
}

void RoutedDecoder::decode(const AccessUnit& unit, const PictureHandler& handler) {
  start(unit, handler);
  finish(handler);
}

void RoutedDecoder::start(const AccessUnit& unit, const PictureHandler& handler) {
  if (must_open(*unit.format)) return open(unit, handler);
  closing_on_failure([&] { decoder_->start(unit, with_ring(handler)); });
  unfinished_ = true;
}

void RoutedDecoder::finish(const PictureHandler& handler) {
  if (std::exchange(unfinished_, false)) closing_on_failure([&] { decoder_->finish(with_ring(handler)); });
}

void RoutedDecoder::await_copies() {
  closing_on_failure([&] { decoder_->await_copies(); });
}

void RoutedDecoder::open(const AccessUnit& unit, const PictureHandler& handler) {
  if (!unit.keyframe) throw Error(ErrorCode::damaged, "the stream does not start with a keyframe");

  flush(handler);
  const DecoderCaps& caps = device_.info().decoder_caps;
  const StreamInfo stream = stream_info(unit);
  const DecodeRoute route = choose_route(caps, stream, plan_.choice);
  if (closer_ && route == DecodeRoute::software && memory() == Memory::device) {
    await_copies();
    closer_(release());
  }
  close();
  format_ = unit.format;
  fallback_reason_.clear();
  provisional_ = false;
  if (route == DecodeRoute::none) throw Error(ErrorCode::unsupported, caps.refusal(stream));
  if (in_hardware(route)) {
    if (open_in_hardware(unit, handler)) return;
  } else if (plan_.choice == DecoderChoice::automatic && device_.info().kind == DeviceKind::cuda) {
    fallback_reason_ = caps.refusal(stream);
  }
  decoder_ = open_software_decoder(*format_, reordering_);
  closing_on_failure([&] { decoder_->decode(unit, with_ring(handler)); });
}

// The driver has the last word, when it sees the first keyframe. It also knows whether a decoder is left, and
// the device whether the stream shares one.
bool RoutedDecoder::open_in_hardware(const AccessUnit& unit, const PictureHandler& handler) {
  try {
    decoder_ = device_.decoders().open(*format_, plan_.shared);
    decoder_->decode(unit, with_ring(handler));
    return true;
  } catch (const Error& error) {
    close();
    if (plan_.choice == DecoderChoice::hardware || error.code() == ErrorCode::device_failed) throw;
    fallback_reason_ = error.what();
    provisional_ = error.code() == ErrorCode::damaged;
    return false;
  }
}

void RoutedDecoder::flush(const PictureHandler& handler) {
  if (decoder_) decoder_->flush(with_ring(handler));
}

DecodeRoute RoutedDecoder::route() const {
  if (!decoder_) return DecodeRoute::none;
  if (decoder_->memory() == Memory::host) return DecodeRoute::software;
  return decoder_->shared() ? DecodeRoute::shared : DecodeRoute::hardware;
}

Decoder::PictureHandler RoutedDecoder::with_ring(const PictureHandler& handler) const {
  return [&handler, &ring = device_.ring(decoder_->memory())](const DecodedPicture& picture) {
    handler(picture, ring);
  };
}

}  // namespace ocelli
