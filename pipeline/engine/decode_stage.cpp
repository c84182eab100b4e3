#include "pipeline/engine/decode_stage.h"

#include "vision/cpu_time.h"

namespace ocelli {

template <typename Work>
void DecodeStage::attempt(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    outcome_.failure = error;
  } catch (const std::exception& error) {
    outcome_.failure = Error(ErrorCode::internal, error.what());
  }
}

void DecodeStage::start(QueuedAccessUnit input) {
  outcome_.waited = Instant::clock::now() - input.unit.arrival;
  in_hardware_ = in_hardware(decoder_.route());
  input_ = std::move(input);
  began_ = clock();
  attempt([&] {
    // What the decoder holds from before the gap would be taken for references, and muddle the order.
    if (input_.after_gap) decoder_.flush(start_copy());
    decoder_.start(input_.unit, start_copy());
  });
}

WorkerPool::Step DecodeStage::advance() {
  if (must_wait()) return WorkerPool::Step::waiting;
  if (!copying_) {
    copy_pictures();
    return WorkerPool::Step::more;
  }
  deliver_copies();
  return WorkerPool::Step::last;
}

bool DecodeStage::must_wait() {
  // A hint that is never withdrawn must not stop the camera: past this, the decoder itself is waited for.
  constexpr Seconds patience{0.25};
  bool busy = false;
  attempt([&] { busy = in_hardware_ && decoder_.busy(); });
  return busy && clock() - began_ < patience;
}

void DecodeStage::copy_pictures() {
  if (!outcome_.failure) {
    attempt([&] {
      decoder_.finish(start_copy());
      // A decoder that reorders would hold the picture back until further keyframes push it out.
      if (input_.alone) decoder_.flush(start_copy());
    });
  }
  outcome_.took = clock() - began_;
  copying_ = true;
}

void DecodeStage::deliver_copies() {
  attempt([&] {
    decoder_.await_copies();
    for (DecodedFrame& frame : copies_) outlet_.deliver(std::move(frame));
  });
  copies_.clear();
  copying_ = false;
  input_ = {};
}

void DecodeStage::decode(QueuedAccessUnit input) {
  input_ = std::move(input);
  if (input_.after_gap) flush();
  decoder_.decode(input_.unit, copy_and_deliver());
}

void DecodeStage::flush() {
  decoder_.flush(copy_and_deliver());
}

RoutedDecoder::PictureHandler DecodeStage::start_copy() {
  return [this](const DecodedPicture& picture, FrameRing& ring) {
    auto frame = outlet_.reserve(input_, picture, ring);
    if (!frame) return;
    picture.start_copy(frame->pixels.view());
    copies_.push_back(std::move(*frame));
  };
}

RoutedDecoder::PictureHandler DecodeStage::copy_and_deliver() {
  return [this](const DecodedPicture& picture, FrameRing& ring) {
    auto frame = outlet_.reserve(input_, picture, ring);
    if (!frame) return;
    picture.copy_to(frame->pixels.view());
    outlet_.deliver(std::move(*frame));
  };
}

// In software it stands still while the thread waits for a core.
Seconds DecodeStage::clock() const {
  if (in_hardware_) return Instant::clock::now().time_since_epoch();
  return cpu_time_of(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace ocelli
