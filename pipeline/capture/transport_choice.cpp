#include "pipeline/capture/transport_choice.h"

namespace ocelli {

void TransportChoice::worked() {
  tcp_has_worked_ = tcp_has_worked_ || current_ == RtspTransport::tcp;
  favourite_ = tcp_has_worked_ ? RtspTransport::tcp : RtspTransport::udp;
  // Where a transport has worked, an unclear fault is more likely the camera's own.
  if (current_ == favourite_) faults_to_bear_ = 2;
}

bool TransportChoice::turn_to_other(Fault fault) {
  if (current_ != favourite_) return false;
  if (fault == Fault::unclear && faults_to_bear_ > 0) {
    --faults_to_bear_;
    return false;
  }
  current_ = current_ == RtspTransport::tcp ? RtspTransport::udp : RtspTransport::tcp;
  return true;
}

}  // namespace ocelli
