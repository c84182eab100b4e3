#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>

#include "pipeline/media/profile.h"
#include "pipeline/resources/fleet/fleet_pools.h"

namespace ocelli {
namespace {

// Enough to find the commonest lack, without pricing every class on every worker once more.
constexpr int asked_workers = 16;

std::vector<std::string> lack_of_room(const CameraClass& camera, const std::string& where,
                                      const PerResource<int>& short_of) {
  auto resources = all_resources;
  std::ranges::stable_sort(resources, std::greater{}, [&](Resource resource) { return short_of[resource]; });
  const std::string guess =
      camera.guessed ? fmt::format(" for the assumed profile {}", to_string(camera.workload.stream)) : "";
  std::vector<std::string> reasons;
  for (const Resource resource : resources) {
    if (short_of[resource] == 0) break;
    reasons.push_back(
        fmt::format("no worker{} has room: not enough {}{}", where, to_string(resource), guess));
  }
  return reasons;
}

}  // namespace

std::vector<std::string> reasons_against(const CameraClass& camera, const FleetPools& pools) {
  const std::vector<char>& matched = pools.matching(camera.selector);
  int lasting = 0;
  int decoding = 0;
  bool draining = false;
  PerResource<int> short_of;
  for (int i = 0; i < std::ssize(matched); ++i) {
    const FleetWorker& worker = pools.workers()[i];
    if (matched[i] == 0 || !worker.costs) continue;
    draining = draining || worker.state == FleetWorker::State::draining;
    if (!worker.lasts()) continue;
    ++lasting;
    if (decoding >= asked_workers && worker.state == FleetWorker::State::ready) continue;
    if (!worker.decodes(camera)) continue;
    ++decoding;
    if (pools.fits(i, camera)) return {};
    ++short_of[worker.shortfall(camera, pools.pool(i)).resource];
  }
  const std::string labels = absl::StrJoin(camera.selector, ",", absl::PairFormatter("="));
  const std::string where = labels.empty() ? "" : " on a node with " + labels;
  if (decoding > 0) return lack_of_room(camera, where, short_of);
  if (lasting > 0) {
    const StreamInfo& stream = camera.workload.stream;
    return {fmt::format("no worker{} has a {}decoder for {} at {}x{}", where,
                        camera.workload.decoder == DecoderChoice::hardware ? "hardware " : "",
                        to_string(stream.codec), stream.size.width, stream.size.height)};
  }
  if (draining) return {fmt::format("every worker{} is draining", where)};
  return {fmt::format("no worker is running{}", where)};
}

}  // namespace ocelli
