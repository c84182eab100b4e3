#include "pipeline/engine/load_shedder.h"

#include <algorithm>
#include <cmath>
#include <limits>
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
constexpr double saturated_share = 0.9;
// A camera floods if it sends faster than any profile allows, or much faster than its own timestamps. Those
// may be wrong, so usual rates never count. The burst after a stalled network is over sooner than this.
constexpr double highest_fps = 300;
constexpr double highest_usual_fps = 75;
constexpr double flooding_speed = 2;
constexpr int intervals_to_flood = 6;

bool active(const StageLoad& stage) {
  return stage.offered > 0 || stage.served > 0;
}

void count_behind(int& intervals, const StageLoad& stage) {
  if (active(stage)) intervals = stage.dropped > 0 || 2 * stage.prompt <= stage.served ? intervals + 1 : 0;
}

// Whether decoding on this route waits for the resource.
bool decodes_with(Resource resource, DecodeRoute route) {
  return resource == (in_hardware(route) ? Resource::decoder_throughput : Resource::host_cpu);
}

bool link_is_fuller(const DeviceLoad& device) {
  return device.uploading > std::max(device.busy, 0.5);
}

// The highest priority that a cut may take from. One that keeps up loses nothing for the sake of lower ones,
// and one that waits loses nothing before it is seen to wait though those below have nothing left to give.
int reach_of_cut(std::vector<CameraDemand> budgeted, int waiting_priority) {
  const auto own = std::ranges::lower_bound(budgeted, waiting_priority, {}, &CameraDemand::priority);
  return fit_budgets({budgeted.begin(), own}, 0, waiting_priority, Resource::host_cpu)
      .value_or(waiting_priority);
}

}  // namespace

void LoadShedder::Limit::follow_shortage(bool lasts, bool counts, double served) {
  short_intervals = lasts ? short_intervals + (counts ? 1 : 0) : 0;
  // In one interval the resource may stand still, or have little to do while the network does.
  most_served = short_intervals > 0 ? std::max(most_served, served) : 0;
}

void LoadShedder::Waiting::add(int of_priority, const StageLoad& stage) {
  priority = std::max(priority.value_or(of_priority), of_priority);
  frames.offered += stage.offered;
  frames.served += stage.served;
  frames.dropped += stage.dropped;
}

bool LoadShedder::Waiting::lasting() const {
  return priority && frames.served <= gaining_ratio * frames.offered;
}

LoadShedder::LoadShedder(const DeviceInfo& device)
    : on_cpu_(device.kind == DeviceKind::cpu),
      decode_engines_(std::max(device.decode_engines, 1)),
      threads_(std::max(device.threads, 1)),
      limits_{Limit{Resource::host_cpu}} {
  // Decoding comes first, since a camera at keyframes asks little of the rest.
  if (!on_cpu_)
    limits_ = {{Resource::decoder_throughput}, {Resource::host_cpu}, {Resource::link}, {Resource::gpu_time}};
}

std::vector<FrameBudget> LoadShedder::decide(Instant now, const DeviceLoad& device,
                                             std::span<const CameraLoad> loads) {
  const std::vector<Camera> cameras = in_shedding_order(loads);
  std::vector<CameraDemand> demands;
  demands.reserve(cameras.size());
  for (const auto& [load, history] : cameras) {
    watch_rate(*load, device.interval, *history);
    demands.push_back(
        {.priority = load->priority,
         .fps = history->fps,
         .wanted_fps = load->wanted_fps > 0 ? std::min(load->wanted_fps, history->fps) : history->fps,
         .disposable_share = load->disposable_share,
         .gradual = load->gradual});
    if (history->held)
      demands.back().budget = {.keyframes_only = true, .cause = Resource::host_cpu, .flooding = true};
  }
  for (Limit& limit : limits_) apply(limit, now, device, cameras, demands);
  take_turns(now, cameras, demands);

  std::vector<FrameBudget> budgets(loads.size());
  for (std::size_t i = 0; i < cameras.size(); ++i)
    budgets[cameras[i].load - loads.data()] = demands[i].budget;
  return budgets;
}

void LoadShedder::watch_rate(const CameraLoad& load, Seconds elapsed, History& history) {
  const double fps = load.received / elapsed.count();
  const bool floods =
      fps > highest_fps || (fps > highest_usual_fps && load.stream_time > flooding_speed * elapsed);
  history.flooding = std::clamp(history.flooding + (floods ? 1 : -1), 0, intervals_to_flood);
  history.held = history.flooding > (history.held ? 0 : intervals_to_flood - 1);
}

// It also forgets the cameras that are gone.
std::vector<LoadShedder::Camera> LoadShedder::in_shedding_order(std::span<const CameraLoad> loads) {
  std::map<std::string, History> before = std::exchange(histories_, {});
  std::vector<Camera> cameras;
  cameras.reserve(loads.size());
  starting_intervals_ = std::max(starting_intervals_ - 1, 0);
  for (const CameraLoad& camera : loads) {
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
    cameras.push_back({&camera, &history});
  }
  std::ranges::sort(cameras, {},
                    [](const Camera& each) { return std::tuple(each.load->priority, each.history->place); });
  return cameras;
}

LoadShedder::Waiting LoadShedder::waiting_for(Resource resource, const DeviceLoad& device,
                                              std::span<const Camera> cameras) const {
  const bool analysing =
      device.occupied >= saturated_share &&
      (on_cpu_ || resource == (link_is_fuller(device) ? Resource::link : Resource::gpu_time));
  // With more cameras inside hardware decoders than there are engines, part of that time is waiting too.
  const Seconds inside =
      resource == Resource::decoder_throughput ? time_decoding(resource, cameras) : Seconds{};
  const Seconds own_limit = own_limit_share * std::max(device.interval, inside / decode_engines_);

  Waiting waiting;
  for (const auto& [load, history] : cameras) {
    if (decodes_with(resource, load->route) && active(load->decode) &&
        history->decode_behind >= intervals_to_wait && load->decoding < own_limit) {
      waiting.add(load->priority, load->decode);
    }
    // A full ring drops frames of any camera, without making those that get in late.
    if (analysing && active(load->analysis) &&
        (history->analysis_behind >= intervals_to_wait || load->analysis.dropped > 0)) {
      waiting.add(load->priority, load->analysis);
    }
  }
  return waiting;
}

double LoadShedder::use_of(Resource resource, const DeviceLoad& device,
                           std::span<const Camera> cameras) const {
  if (resource == Resource::link) return device.uploading;
  if (resource == Resource::gpu_time) return device.busy;
  const double decoding = time_decoding(resource, cameras) / device.interval;
  if (resource == Resource::host_cpu && !on_cpu_) return decoding;
  // Past 1 it measures waiting, for an engine or for a core.
  return std::min(on_cpu_ ? device.busy + decoding / threads_ : decoding / decode_engines_, 1.0);
}

Seconds LoadShedder::time_decoding(Resource resource, std::span<const Camera> cameras) {
  Seconds sum{};
  for (const auto& [load, history] : cameras) {
    if (decodes_with(resource, load->route)) sum += load->decoding;
  }
  return sum;
}

LoadShedder::Patience LoadShedder::patience_for(Resource resource, const DeviceLoad& device,
                                                const Waiting& waiting) const {
  const bool decoders = resource == Resource::decoder_throughput;
  const bool cores = resource == Resource::host_cpu;
  return {
      .intervals = cores && starting_intervals_ > 0 ? intervals_to_shed_while_starting : intervals_to_shed,
      // The driver holds up every hardware decoder while it opens one, and a start of all cameras opens them
      // for many seconds. What piles up is worked off afterwards, so only lost frames show a shortage.
      // No frame is shed while looks still have time to give up.
      .held_up = decoders ? device.opening && waiting.frames.dropped == 0 : device.looks_give_way,
      // In a rush the cores are held up too, and frames may be lost though the device has room for them all.
      .excused = device.rush && (decoders || cores)};
}

void LoadShedder::apply(Limit& limit, Instant now, const DeviceLoad& device, std::span<const Camera> cameras,
                        std::vector<CameraDemand>& demands) {
  const Resource resource = limit.resource;
  // Beside a GPU it is software decoding that runs short of cores, since it yields to every other thread.
  const bool limits_analysis = on_cpu_ || resource != Resource::host_cpu;
  double served = 0;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const CameraLoad& load = *cameras[i].load;
    demands[i].per_decoded = decodes_with(resource, load.route) ? load.cost.decoded[resource] : 0;
    demands[i].per_analysed = limits_analysis ? load.cost.analysed[resource] : 0;
    served += demands[i].per_decoded * load.decode.served + demands[i].per_analysed * load.analysis.served;
  }
  const AdaptiveLimit::Reading reading{served / device.interval.count(), use_of(resource, device, cameras)};
  const auto within_allowance = [&](std::span<CameraDemand> these) {
    const auto amount = limit.allowance.amount();
    return amount ? fit_budgets(these, *amount, limit.ceiling, limit.blamed) : std::nullopt;
  };
  std::vector<CameraDemand> budgeted = demands;
  const std::optional<int> highest_shed = within_allowance(budgeted);

  const Waiting waiting = waiting_for(resource, device, cameras);
  const Patience patience = patience_for(resource, device, waiting);
  limit.follow_shortage(waiting.lasting() && !patience.excused, !patience.held_up, reading.served);
  if (!waiting.priority) {
    limit.allowance.relax(now, reading, highest_shed.has_value());
  } else if (limit.short_intervals >= patience.intervals) {
    // One that is shed already must leave the lower ones the little that their budgets give them.
    const int reach = std::max(reach_of_cut(budgeted, *waiting.priority),
                               highest_shed.value_or(std::numeric_limits<int>::min()));
    std::vector<CameraDemand> barest = demands;
    fit_budgets(barest, 0, reach, resource);
    limit.allowance.cut(now, {limit.most_served, reading.use}, total_cost(budgeted), total_cost(barest));
    limit.ceiling = reach;
    limit.short_intervals = -1;  // the next interval is partly from before the cut
    // Batches that are slow while the GPU idles are held up by the host's threads.
    if (resource == Resource::gpu_time)
      limit.blamed = device.busy > 0.5 ? Resource::gpu_time : Resource::host_cpu;
  }
  within_allowance(demands);
}

// Only a few at a time, so that those who were shed together do not all return together.
void LoadShedder::take_turns(Instant now, std::span<const Camera> cameras,
                             std::span<const CameraDemand> demands) {
  const auto shed =
      std::ranges::count_if(demands, [](const CameraDemand& demand) { return demand.budget.keyframes_only; });
  auto changes = 1 + shed / (turn_length / interval);
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    History& history = *cameras[i].history;
    if (!demands[i].budget.keyframes_only) {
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
