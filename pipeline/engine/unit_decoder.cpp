#include "pipeline/engine/unit_decoder.h"

#include <ctime>
#include <utility>

namespace ocelli {

template <typename Work>
void UnitDecoder::attempt(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    outcome_.failure = error;
  } catch (const std::exception& error) {
    outcome_.failure = Error(ErrorCode::internal, error.what());
  }
}

void UnitDecoder::start(QueuedUnit unit, bool stale, const std::function<bool(const AccessUnit&)>& gate) {
  unit_ = std::move(unit);
  stale_ = stale;
  in_hardware_ = decoder_.route() == DecodeRoute::hardware;
  began_ = clock();
  attempt([&] {
    if (!gate(unit_.unit)) return;
    // Pictures that a decoder held back when its connection broke belong to that connection.
    if (std::exchange(connection_, unit_.connection) != unit_.connection && unit_.unit.keyframe) {
      decoder_.flush([&](const DecodedPicture&, FrameRing&) { camera_.skipped(); });
    }
    decoder_.start(unit_.unit, copier());
  });
}

WorkerPool::Step UnitDecoder::advance() {
  if (must_wait()) return WorkerPool::Step::waiting;
  if (!copying_) {
    copy_pictures();
    return WorkerPool::Step::more;
  }
  hand_over();
  return WorkerPool::Step::last;
}

bool UnitDecoder::must_wait() {
  // A hint that is never withdrawn must not stop the camera: past this, the decoder itself is waited for.
  constexpr Seconds patience{0.25};
  bool busy = false;
  attempt([&] { busy = in_hardware_ && decoder_.busy(); });
  return busy && clock() - began_ < patience;
}

void UnitDecoder::copy_pictures() {
  if (!outcome_.failure) {
    attempt([&] {
      decoder_.finish(copier());
      // A decoder that reorders would hold the picture back until further keyframes push it out.
      if (unit_.alone) decoder_.flush(copier());
    });
  }
  outcome_.took = clock() - began_;
  copying_ = true;
}

void UnitDecoder::hand_over() {
  attempt([&] {
    decoder_.await_copies();
    for (Copy& copy : copies_) scheduler_.push(lane_, std::move(copy.slot), std::move(copy.ticket));
  });
  copies_.clear();
  copying_ = false;
  unit_ = {};
}

RoutedDecoder::PictureHandler UnitDecoder::copier() {
  return [this](const DecodedPicture& picture, FrameRing& ring) {
    auto ticket = camera_.admit(picture.time(), unit_.unit.arrival, unit_.connection, stale_);
    if (!ticket) return;
    auto slot = ring.try_acquire(picture.layout());
    while (!slot && scheduler_.make_room(lane_, decoder_.memory())) slot = ring.try_acquire(picture.layout());
    if (!slot) return camera_.dropped(DropReason::frame_ring);
    picture.start_copy(slot->view());
    copies_.push_back({std::move(*slot), std::move(*ticket)});
  };
}

// In software it stands still while the thread waits for a core.
Seconds UnitDecoder::clock() const {
  if (in_hardware_) return std::chrono::steady_clock::now().time_since_epoch();
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace ocelli
