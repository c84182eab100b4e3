#pragma once

#include "pipeline/capture/source.h"

namespace ocelli {

// Finds the transport of a camera that may use any. It is TCP, which loses nothing, unless only UDP has ever
// worked. One thread at a time.
class TransportChoice {
 public:
  // Silence, a hang-up or a busy camera is unclear: it may have nothing to do with the transport.
  enum class Fault { refused, unclear };

  // TCP or UDP.
  RtspTransport current() const { return current_; }

  // Packets have come.
  void worked();
  // True if the other transport is now to be tried.
  bool turn_to_other(Fault fault);
  // After any other failure, or that of both.
  void start_over() { current_ = favourite_; }

 private:
  RtspTransport favourite_ = RtspTransport::tcp;
  RtspTransport current_ = favourite_;
  bool tcp_has_worked_ = false;
  int faults_to_bear_ = 0;
};

}  // namespace ocelli
