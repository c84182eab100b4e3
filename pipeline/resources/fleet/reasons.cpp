#include "pipeline/resources/fleet/reasons.h"

#include <fmt/core.h>

#include <algorithm>

namespace ocelli {
namespace {

// Enough to find the commonest lack, without pricing every class on every worker once more.
constexpr int asked_workers = 16;

std::string to_string(const NodeLabels& selector) {
  std::string text;
  for (const auto& [key, value] : selector)
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", key, value);
  return text;
}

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

std::vector<std::string> reasons_against(const CameraClass& camera, const FleetBooks& books) {
  const std::vector<char>& matched = books.matching(camera.selector);
  int lasting = 0;
  int decoding = 0;
  bool draining = false;
  PerResource<int> short_of;
  for (std::size_t i = 0; i < matched.size(); ++i) {
    const WorkerAccount& account = books.accounts()[i];
    if (matched[i] == 0 || !account.worker().prices) continue;
    draining = draining || account.worker().state == FleetWorker::State::draining;
    if (!account.worker().lasts()) continue;
    ++lasting;
    if (decoding >= asked_workers && account.worker().state == FleetWorker::State::ready) continue;
    if (!account.decodes(camera)) continue;
    ++decoding;
    if (account.fits(camera)) return {};
    ++short_of[account.shortfall(camera).resource];
  }
  const std::string where = camera.selector.empty() ? "" : " on a node with " + to_string(camera.selector);
  if (decoding > 0) return lack_of_room(camera, where, short_of);
  if (lasting > 0) {
    const StreamProfile& stream = camera.workload.stream;
    return {fmt::format("no worker{} has a {}decoder for {} at {}x{}", where,
                        camera.workload.decoder == DecoderChoice::hardware ? "hardware " : "",
                        to_string(stream.codec), stream.size.width, stream.size.height)};
  }
  if (draining) return {fmt::format("every worker{} is draining", where)};
  return {fmt::format("no worker is running{}", where)};
}

}  // namespace ocelli
