#include "pipeline/engine/shed_policy.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace ocelli {
namespace {

// A camera waits once it has been behind for this many intervals, and a resource is short once cameras have
// waited for this many without gaining. A burst is over, or being worked off, sooner.
constexpr int intervals_to_wait = 2;
constexpr int intervals_to_shed = 3;
// Starting cameras, and whatever adds them, takes the host's cores for a moment. A cut for that would outlast
// it by far on a host that is nearly full, so the cores get longer for a while after each start.
constexpr int intervals_to_shed_while_starting = 9;
constexpr int intervals_of_a_start = 4;
constexpr double gaining_ratio = 1.02;
// A camera that is being decoded for more of the time than this waits for nobody: it is too heavy itself.
constexpr double own_limit_share = 0.75;
constexpr double saturated_share = 0.9;
// Costs need only be roughly in proportion, as an allowance follows from what was served in the same unit.
constexpr double frame_overhead_pixels = 50'000;
constexpr double analysis_per_decoded_pixel = 2;  // on a CPU

bool active(const StageLoad& stage) {
  return stage.offered > 0 || stage.served > 0;
}

void count_behind(int& intervals, const StageLoad& stage) {
  if (active(stage)) intervals = stage.dropped > 0 || 2 * stage.prompt <= stage.served ? intervals + 1 : 0;
}

bool link_is_fuller(const DeviceLoad& device) {
  return device.uploading > std::max(device.busy, 0.5);
}

// The highest priority that a cut may take from. One that keeps up loses nothing for the sake of lower ones,
// and one that waits loses nothing before it is seen to wait though those below have nothing left to give.
int reach_of_cut(std::vector<Appetite> granted, int waiting_priority) {
  const auto own = std::ranges::lower_bound(granted, waiting_priority, {}, &Appetite::priority);
  return ration({granted.begin(), own}, 0, waiting_priority, Resource::host_cpu).value_or(waiting_priority);
}

}  // namespace

void ShedPolicy::Distress::add(int of_priority, const StageLoad& stage) {
  priority = std::max(priority.value_or(of_priority), of_priority);
  frames.offered += stage.offered;
  frames.served += stage.served;
}

bool ShedPolicy::Distress::lasting() const {
  return priority && frames.served <= gaining_ratio * frames.offered;
}

ShedPolicy::ShedPolicy(const DeviceInfo& device)
    : decode_engines_(std::max(device.decode_engines, 1)), threads_(std::max(device.threads, 1)) {
  if (device.kind == DeviceKind::cpu) {
    limits_ = {{Choke::cores, Resource::host_cpu}};
    return;
  }
  // Decoding comes first, since a camera at keyframes asks little of the rest.
  limits_ = {{Choke::hardware_decoding, Resource::decoder_throughput},
             {Choke::software_decoding, Resource::host_cpu},
             {Choke::link, Resource::link},
             {Choke::analysis, Resource::gpu_time}};
}

std::vector<Grant> ShedPolicy::decide(Instant now, const DeviceLoad& device,
                                      std::span<const CameraLoad> cameras) {
  const std::vector<Member> members = enrol(cameras);
  std::vector<Appetite> appetites;
  appetites.reserve(members.size());
  for (const auto& [load, history] : members) {
    appetites.push_back(
        {.priority = load->priority,
         .fps = history->fps,
         .wanted_fps = load->wanted_fps > 0 ? std::min(load->wanted_fps, history->fps) : history->fps});
  }
  for (Limit& limit : limits_) apply(limit, now, device, members, appetites);
  take_turns(now, members, appetites);

  std::vector<Grant> grants(cameras.size());
  for (std::size_t i = 0; i < members.size(); ++i)
    grants[members[i].load - cameras.data()] = appetites[i].grant;
  return grants;
}

// Orders the cameras as they are to be shed, and forgets those that are gone.
std::vector<ShedPolicy::Member> ShedPolicy::enrol(std::span<const CameraLoad> cameras) {
  std::map<std::string, History> before = std::exchange(histories_, {});
  std::vector<Member> members;
  members.reserve(cameras.size());
  starting_intervals_ = std::max(starting_intervals_ - 1, 0);
  for (const CameraLoad& camera : cameras) {
    const bool known = histories_.insert(before.extract(camera.id)).inserted;
    History& history = histories_[camera.id];
    if (!known) {
      history.place = -++places_;  // a newcomer has the first turn
      starting_intervals_ = intervals_of_a_start;
    }
    if (std::abs(camera.fps - history.fps) > 0.1 * history.fps) history.fps = camera.fps;
    count_behind(history.decode_behind, camera.decode);
    count_behind(history.analysis_behind, camera.analysis);
    if (camera.opening) history.decode_behind = 0;
    members.push_back({&camera, &history});
  }
  std::ranges::sort(members, {},
                    [](const Member& each) { return std::tuple(each.load->priority, each.history->place); });
  return members;
}

ShedPolicy::Distress ShedPolicy::distress_at(Choke choke, const DeviceLoad& device,
                                             std::span<const Member> members) const {
  const bool hardware = choke == Choke::hardware_decoding;
  const bool decoding = choke != Choke::link && choke != Choke::analysis;
  const bool analysing =
      device.occupied >= saturated_share &&
      (choke == Choke::cores || choke == (link_is_fuller(device) ? Choke::link : Choke::analysis));
  // With more cameras inside hardware decoders than there are engines, part of that time is waiting too.
  Seconds inside{};
  for (const auto& [load, history] : members) {
    if (hardware && load->route == DecodeRoute::hardware) inside += load->decoding;
  }
  const Seconds own_limit = own_limit_share * std::max(device.interval, inside / decode_engines_);

  Distress distress;
  for (const auto& [load, history] : members) {
    if (decoding && hardware == (load->route == DecodeRoute::hardware) && active(load->decode) &&
        history->decode_behind >= intervals_to_wait && load->decoding < own_limit) {
      distress.add(load->priority, load->decode);
    }
    // A full ring drops frames of any camera, without making those that get in late.
    if (analysing && active(load->analysis) &&
        (history->analysis_behind >= intervals_to_wait || load->analysis.dropped > 0)) {
      distress.add(load->priority, load->analysis);
    }
  }
  return distress;
}

double ShedPolicy::use_of(Choke choke, const DeviceLoad& device, std::span<const Member> members) const {
  if (choke == Choke::link) return device.uploading;
  if (choke == Choke::analysis) return device.busy;
  const bool hardware = choke == Choke::hardware_decoding;
  double decoding = 0;
  for (const auto& [load, history] : members) {
    if (hardware == (load->route == DecodeRoute::hardware)) decoding += load->decoding / device.interval;
  }
  if (choke == Choke::software_decoding) return decoding;
  // Past 1 it measures waiting, for an engine or for a core.
  return std::min(hardware ? decoding / decode_engines_ : device.busy + decoding / threads_, 1.0);
}

void ShedPolicy::price(Choke choke, const CameraLoad& camera, Appetite& appetite) {
  const double picture = camera.source_pixels + frame_overhead_pixels;
  const double analysis = camera.analysis_work + frame_overhead_pixels;
  const bool hardware = camera.route == DecodeRoute::hardware;
  appetite.per_decoded = appetite.per_analysed = 0;
  switch (choke) {
    case Choke::hardware_decoding:
    case Choke::software_decoding:
      if (hardware == (choke == Choke::hardware_decoding)) appetite.per_decoded = picture;
      break;
    case Choke::link:
      if (!hardware) appetite.per_analysed = picture;
      break;
    case Choke::analysis:
      appetite.per_analysed = analysis;
      break;
    case Choke::cores:
      appetite.per_decoded = picture;
      appetite.per_analysed = analysis_per_decoded_pixel * analysis;
  }
}

void ShedPolicy::apply(Limit& limit, Instant now, const DeviceLoad& device, std::span<const Member> members,
                       std::vector<Appetite>& appetites) {
  double served = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const CameraLoad& load = *members[i].load;
    price(limit.choke, load, appetites[i]);
    served +=
        appetites[i].per_decoded * load.decode.served + appetites[i].per_analysed * load.analysis.served;
  }
  const Throttle::Reading reading{served / device.interval.count(), use_of(limit.choke, device, members)};
  const auto within_allowance = [&](std::span<Appetite> these) {
    const auto amount = limit.throttle.amount();
    return amount ? ration(these, *amount, limit.ceiling, limit.resource) : std::nullopt;
  };
  std::vector<Appetite> granted = appetites;
  const std::optional<int> highest_shed = within_allowance(granted);

  const Distress distress = distress_at(limit.choke, device, members);
  limit.short_intervals = distress.lasting() ? limit.short_intervals + 1 : 0;
  const bool starting =
      starting_intervals_ > 0 && (limit.choke == Choke::cores || limit.choke == Choke::software_decoding);
  if (!distress.priority) {
    limit.throttle.relax(now, reading, highest_shed.has_value());
  } else if (limit.short_intervals >= (starting ? intervals_to_shed_while_starting : intervals_to_shed)) {
    const int reach = reach_of_cut(granted, *distress.priority);
    std::vector<Appetite> barest = appetites;
    ration(barest, 0, reach, limit.resource);
    limit.throttle.cut(now, reading, total_cost(granted), total_cost(barest));
    limit.ceiling = std::max(reach, highest_shed.value_or(reach));
    limit.short_intervals = -1;  // the next interval is partly from before the cut
    // Batches that are slow while the GPU idles are held up by the host's threads.
    if (limit.choke == Choke::analysis)
      limit.resource = device.busy > 0.5 ? Resource::gpu_time : Resource::host_cpu;
  }
  within_allowance(appetites);
}

// Only a few at a time, so that those who were shed together do not all return together.
void ShedPolicy::take_turns(Instant now, std::span<const Member> members,
                            std::span<const Appetite> appetites) {
  const auto shed = std::ranges::count_if(
      appetites, [](const Appetite& appetite) { return appetite.grant.keyframes_only; });
  auto changes = 1 + shed / (turn_length / interval);
  for (std::size_t i = 0; i < members.size(); ++i) {
    History& history = *members[i].history;
    if (!appetites[i].grant.keyframes_only) {
      history.turn_began.reset();
    } else if (!history.turn_began) {
      history.turn_began = now;
    } else if (now - *history.turn_began >= turn_length && changes-- > 0) {
      history.place = ++places_;
      history.turn_began.reset();
    }
  }
}

}  // namespace ocelli
