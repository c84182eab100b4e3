#include "service/tools/probe.h"

#include <fmt/core.h>

#include <cmath>

#include "service/model/text.h"

namespace ocelli {

using Report = v1::ProbeReport;

// The outcomes list the causes in their order.
static_assert(Report::FAILED + static_cast<int>(Cause::untrusted) == Report::Outcome_MAX);

Report to_report(const Probe& found) {
  Report report;
  report.set_outcome(Report::OK);
  if (found.failure) {
    report.set_outcome(static_cast<Report::Outcome>(Report::FAILED + static_cast<int>(found.failure->cause)));
    report.set_reason(printable(found.failure->reason));
  }
  if (!found.format) return report;
  const StreamFormat& format = *found.format;
  report.set_codec(std::string(to_string(format.codec)));
  report.set_width(format.size.width);
  report.set_height(format.size.height);
  report.set_fps(found.fps);
  report.set_bits_per_second(found.bits_per_second);
  if (format.declared_fps > 0) report.set_declared_fps(format.declared_fps);
  if (found.keyframe_interval) report.set_keyframe_interval_seconds(found.keyframe_interval->count());
  report.set_first_keyframe_seconds(found.first_keyframe.count());
  report.set_watched_seconds(found.watched.count());
  report.set_damaged_frames(found.damaged_units);
  if (format.codec != Codec::other && found.fps > 0) {
    report.set_profile(fmt::format("{}x{}@{}:{}", report.width(), report.height(),
                                   std::max(1L, std::lround(found.fps)), report.codec()));
  }
  return report;
}

}  // namespace ocelli
