#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "pipeline/engine/load_shedder.h"

namespace ocelli::testing {

// Cameras, decoders and a device as queues of fluid under a LoadShedder. Higher priorities are served first.
// What a frame really costs is hidden from the shedder.
struct PretendPlant {
  static constexpr double step_seconds = 0.5;

  struct Queue {
    double frames = 0;
    double offered_part = 0;  // counts are whole, and these carry the rest over
    double served_part = 0;
  };
  struct Stream {
    CameraLoad load;
    double decode_cost = 1;
    double analysis_cost = 1;
    double burst = 0;  // frames that arrive on top in the next step
    FrameBudget budget;
    Queue decoding;
    Queue analysing;
    double offered = 0;  // to the next stage, in this step

    bool shed() const { return budget.cause.has_value(); }
    bool hardware() const { return in_hardware(load.route); }
  };

  explicit PretendPlant(DeviceKind kind = DeviceKind::cuda)
      : costs(CostModel::typical(kind)), shedder({.kind = kind, .decode_engines = 2}) {}

  Stream& add(int priority, DecodeRoute route = DecodeRoute::hardware, double pixels = 2e6, double fps = 25) {
    const Size size{2000, static_cast<int>(pixels / 2000)};
    streams.push_back({.load = {.id = std::to_string(streams.size()),
                                .priority = priority,
                                .route = route,
                                .fps = fps,
                                .cost = costs.frame_cost({.size = size}, {.max_side = 0}, route)},
                       .decode_cost = pixels,
                       .analysis_cost = pixels});
    return streams.back();
  }

  // For a second, with nothing shed.
  double demand(double Stream::* cost) const {
    double sum = 0;
    for (const Stream& stream : streams) sum += stream.*cost * stream.load.fps;
    return sum;
  }
  int shed() const { return static_cast<int>(std::ranges::count_if(streams, &Stream::shed)); }

  void run(double seconds) {
    for (long steps = std::lround(seconds / step_seconds); steps > 0; --steps) step();
  }

  void step() {
    for (Stream& stream : streams) {
      stream.offered = step_seconds * (stream.budget.keyframes_only ? 1 : stream.load.fps) + stream.burst;
      stream.burst = 0;
    }
    const auto decode = [&](bool hardware, double capacity) {
      const double busy = serve([&](const Stream& stream) { return stream.hardware() == hardware; }, capacity,
                                &Stream::decode_cost, &Stream::decoding, &CameraLoad::decode, 64);
      // Spread evenly, so that no camera is too heavy by itself.
      for (Stream& stream : streams) {
        if (stream.hardware() == hardware)
          stream.load.decoding = Seconds(2 * busy * step_seconds / static_cast<double>(streams.size()));
      }
    };
    decode(true, hardware_capacity);
    decode(false, software_capacity);
    for (Stream& stream : streams) stream.offered *= stream.budget.share;
    const double used = serve([](const Stream&) { return true; }, analysis_capacity, &Stream::analysis_cost,
                              &Stream::analysing, &CameraLoad::analysis, 8);

    now += LoadShedder::interval;
    std::vector<CameraLoad> loads;
    loads.reserve(streams.size());
    for (const Stream& stream : streams) loads.push_back(stream.load);
    const auto budgets = shedder.decide(
        now, {Seconds(step_seconds), used, link_bound ? used / 4 : used, link_bound ? used : 0}, loads);
    for (std::size_t i = 0; i < streams.size(); ++i) {
      if (budgets[i].keyframes_only) streams[i].decoding.frames = 0;
      streams[i].budget = budgets[i];
    }
  }

  // Returns the share of the capacity that was used.
  template <typename Takes>
  double serve(Takes takes, double capacity, double Stream::* cost, Queue Stream::* of,
               StageLoad CameraLoad::* stage, double longest_queue) {
    std::map<int, double, std::greater<>> shares;
    for (const Stream& stream : streams) {
      if (takes(stream))
        shares[stream.load.priority] += ((stream.*of).frames + stream.offered) * stream.*cost;
    }
    double left = capacity * step_seconds;
    for (auto& [priority, share] : shares) {
      const double taken = std::min(share, left);
      left -= taken;
      share = share > 0 ? taken / share : 1;
    }
    for (Stream& stream : streams) {
      if (!takes(stream)) continue;
      Queue& queue = stream.*of;
      const double served = (queue.frames + stream.offered) * shares[stream.load.priority];
      queue.frames += stream.offered - served;
      const double dropped = std::max(queue.frames - longest_queue, 0.0);
      queue.frames -= dropped;
      StageLoad& counts = stream.load.*stage;
      counts = {whole(queue.offered_part += stream.offered), whole(queue.served_part += served)};
      if (queue.frames * step_seconds <= 0.15 * served) counts.prompt = counts.served;
      if (stage == &CameraLoad::analysis) counts.dropped = static_cast<int>(std::ceil(dropped));
      stream.offered = served;
    }
    return 1 - left / (capacity * step_seconds);
  }

  static int whole(double& amount) {
    const double count = std::floor(amount + 1e-9);
    amount -= count;
    return static_cast<int>(count);
  }

  CostModel costs;
  LoadShedder shedder;
  Instant now;
  std::vector<Stream> streams;
  double hardware_capacity = 1e15;
  double software_capacity = 1e15;
  double analysis_capacity = 1e15;
  bool link_bound = false;
};

}  // namespace ocelli::testing
