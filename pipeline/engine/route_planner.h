#pragma once

#include <memory>
#include <optional>

#include "vision/decoder.h"
#include "vision/decoder_caps.h"

namespace ocelli {

// The gate's answer for one format.
struct RoutePlan {
  DecoderPlan plan;
  DecodeRoute route = DecodeRoute::none;  // where that leads, unless the driver refuses
  std::shared_ptr<const StreamFormat> format;
};

// Keeps the plan for one source's next decoder, from when the gate is asked until a keyframe carries it out.
// It reads no clock. One thread at a time.
class RoutePlanner {
 public:
  // True if the gate is to be asked now. If it is being asked, it will be once more.
  bool ask_again();
  // The same, but an answer that is on its way will do.
  bool ask();
  // Empty if the gate failed. True if it is to be asked again.
  bool answer(std::optional<RoutePlan> plan, Instant now);

  // For a decoder that must be opened. Null until the gate has answered for this format.
  const RoutePlan* plan_for(const StreamFormat& format) const;
  // For a decoder that works. Null unless another route is due at a keyframe of this format.
  const RoutePlan* move_for(const StreamFormat& format, DecodeRoute present, Instant now);
  RoutePlan take();
  // The hardware met damage in the keyframe for which the plan was taken. It gets further tries, ever more
  // rarely, since each interrupts the decoder that stands in for it.
  void try_again(Instant now);

  // True once, when a move has been due for so long that the camera should be asked for a keyframe.
  bool tires_of_waiting(Instant now, DecodeRoute present);

 private:
  bool asking_ = false;
  bool ask_again_ = false;
  std::optional<RoutePlan> plan_;
  Instant due_;
  bool tired_ = false;
  RoutePlan taken_;
  int tries_ = 0;
};

}  // namespace ocelli
