#pragma once

#include <string>

#include "ocelli/v1/probe.pb.h"
#include "pipeline/capture/source.h"
#include "vision/time.h"

namespace ocelli {

struct ProbeResult {
  v1::ProbeReport report;
  std::string snapshot;  // empty if no picture came
};

enum class SnapshotFormat { jpeg, png };

// Watches a camera for at most `limit`. Why it sends no video is in the report, and is not thrown.
ProbeResult probe(const Source& source, Seconds limit, SnapshotFormat format);

}  // namespace ocelli
