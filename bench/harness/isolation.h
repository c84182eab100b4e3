#pragma once

#include <optional>
#include <string>

#include "bench/harness/session.h"

namespace ocelli::bench {

struct Failure {
  ErrorCode code = ErrorCode::internal;
  std::string reason;
};

// Runs `measure` in a child process and passes its records on as they come. A peer that crashes, hangs or
// spoils its CUDA context thus costs only its own remaining rows. The calling process must have started
// neither threads nor CUDA, which GStreamer's plugins may do.
std::optional<Failure> run_isolated(const Options& options, void (*measure)(Session&),
                                    const Session::Sink& sink);

}  // namespace ocelli::bench
