#pragma once

#include "ocelli/v1/probe.pb.h"
#include "pipeline/decode/probe.h"

namespace ocelli {

// Without its snapshot.
v1::ProbeReport to_report(const Probe& found);

}  // namespace ocelli
