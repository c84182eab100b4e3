#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "pipeline/base/worker_pool.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/engine/access_unit_queue.h"
#include "pipeline/engine/frame_info.h"
#include "vision/error.h"

namespace ocelli {

// Decodes one camera's access units, one at a time, and copies the pictures that are wanted into the device's
// ring. One thread at a time.
class DecodeStage {
 public:
  // Where its pictures go.
  class Outlet {
   public:
    virtual ~Outlet() = default;
    // Room for a picture that `from` gave, unless it is not to be analysed.
    virtual std::optional<DecodedFrame> reserve(const QueuedAccessUnit& from, const DecodedPicture& picture,
                                                FrameRing& ring) = 0;
    virtual void deliver(DecodedFrame frame) = 0;
  };
  struct Outcome {
    Seconds waited{};  // from its arrival to its start
    Seconds took{};    // in software on a core, in hardware inside the decoder
    std::optional<Error> failure;
  };

  DecodeStage(Device& device, DecoderChoice choice, Outlet& outlet, RoutedDecoder::Closer closer)
      : decoder_(device, choice, std::move(closer)), outlet_(outlet) {}

  RoutedDecoder& decoder() { return decoder_; }

  // For a pool's thread: in steps, between which the hardware works while the thread serves other cameras.
  // None throws.
  void start(QueuedAccessUnit input);
  // After the last, the pictures have been delivered.
  WorkerPool::Step advance();
  Outcome take_outcome() { return std::exchange(outcome_, {}); }

  // For a thread that may wait: each picture is delivered before the next is reserved. These throw.
  void decode(QueuedAccessUnit input);
  void flush();

 private:
  template <typename Work>
  void attempt(const Work& work);
  bool must_wait();
  void copy_pictures();
  void deliver_copies();
  RoutedDecoder::PictureHandler start_copy();
  RoutedDecoder::PictureHandler copy_and_deliver();
  Seconds clock() const;

  RoutedDecoder decoder_;
  Outlet& outlet_;

  // Of the access unit under way.
  QueuedAccessUnit input_;
  bool copying_ = false;
  bool in_hardware_ = false;
  Seconds began_{};
  std::vector<DecodedFrame> copies_;
  Outcome outcome_;
};

}  // namespace ocelli
