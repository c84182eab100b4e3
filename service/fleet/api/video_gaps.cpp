#include "service/fleet/api/video_gaps.h"

#include <fmt/core.h>

#include <algorithm>

#include "service/model/convert.h"

namespace ocelli::fleet {
namespace {

struct Stretch {
  UtcTime start;
  UtcTime end;
  std::string reason;
};

// By their starts.
std::vector<Stretch> kept_elsewhere(const std::string& worker, std::span<const HeldVideo> holders) {
  std::vector<Stretch> all;
  for (const HeldVideo& holder : holders) {
    if (holder.worker == worker) continue;
    const auto reason = fmt::format("it is on worker {}; export this time by itself", holder.worker);
    for (const auto& span : holder.described.kept()) {
      all.push_back({to_time(span.start_time()), to_time(span.end_time()), reason});
    }
  }
  std::ranges::stable_sort(all, {}, &Stretch::start);
  return all;
}

std::string doubt_from(const std::map<std::string, Error>& failures) {
  if (failures.empty()) return {};
  const auto& [worker, failure] = *failures.begin();
  const auto others = failures.size() > 1 ? fmt::format(" or {} more", failures.size() - 1) : "";
  return fmt::format("; it may be on worker {}{} ({})", worker, others, failure.what());
}

}  // namespace

const HeldVideo* best_holder(const v1::ExportVideoRequest& request, std::span<const HeldVideo> holders) {
  const HeldVideo* best = nullptr;
  UtcTime::duration most{};
  for (const HeldVideo& holder : holders) {
    UtcTime::duration held{};
    // A file may start at a keyframe before that time.
    for (const auto& span : holder.described.kept()) {
      const auto start = std::max(to_time(span.start_time()), to_time(request.start_time()));
      held += std::max(start, std::min(to_time(span.end_time()), to_time(request.end_time()))) - start;
    }
    if (best != nullptr && held <= most) continue;
    best = &holder;
    most = held;
  }
  return best;
}

void explain_gaps(const std::string& worker, std::span<const HeldVideo> holders,
                  const std::map<std::string, Error>& failures, v1::ExportVideoResponse& reply) {
  const auto elsewhere = kept_elsewhere(worker, holders);
  const auto doubt = doubt_from(failures);
  const auto own = std::exchange(*reply.mutable_gaps(), {});
  for (const auto& gap : own) {
    UtcTime reached = to_time(gap.start_time());
    const UtcTime end = to_time(gap.end_time());
    const auto add_until = [&](UtcTime until, const std::string& reason) {
      if (until <= reached) return;
      auto& piece = *reply.add_gaps();
      *piece.mutable_start_time() = to_message(std::exchange(reached, until));
      *piece.mutable_end_time() = to_message(until);
      piece.set_reason(reason);
    };
    for (const Stretch& other : elsewhere) {
      if (other.start >= end) break;
      add_until(other.start, gap.reason() + doubt);
      add_until(std::min(other.end, end), other.reason);
    }
    add_until(end, gap.reason() + doubt);
  }
}

}  // namespace ocelli::fleet
