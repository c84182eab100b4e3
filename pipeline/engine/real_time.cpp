#include "pipeline/engine/real_time.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocelli {
namespace {

constexpr Seconds smallest_latency{1e-4};
constexpr double bin_growth = 7.0 / 6;

constexpr double device_share = 0.999;  // of the frames asked for, that must be analysed
constexpr double camera_share = 0.99;
constexpr std::uint64_t frames_per_late_one = 100;  // the 99th percentile

std::int64_t second_of(Instant now) {
  return std::chrono::floor<std::chrono::seconds>(now.time_since_epoch()).count();
}

// The least lag at the end against that at the start: jitter raises single lags, a backlog raises them all.
Seconds growth_of(std::span<const Seconds> lags) {
  if (lags.size() < 2) return {};
  const std::size_t end = std::clamp<std::size_t>(lags.size() / 2, 1, 3);
  return std::max(std::ranges::min(lags.last(end)) - std::ranges::min(lags.first(end)), Seconds{});
}

RealTimeStatus judge(const WindowSummary& window, double share, Seconds latency_budget) {
  const Tally& tally = window.tally;
  RealTimeStatus status{.verdict = Verdict::behind,
                        .analysed_ratio = tally.analysed_ratio(),
                        .latency_p50 = tally.latencies.quantile(0.5),
                        .latency_p99 = tally.latencies.quantile(0.99),
                        .lag_growth = window.lag_growth};
  if (!window.whole) {
    status.verdict = Verdict::unknown;
    status.reason = "not streaming for a whole window yet";
  } else if (status.analysed_ratio < share) {
    status.reason = fmt::format("{:.2f}% of the frames were analysed", 100 * status.analysed_ratio);
    if (tally.shed > 0) status.reason += fmt::format(", and {} were shed", tally.shed);
  } else if (tally.late * frames_per_late_one > tally.analysed) {
    status.reason = fmt::format("{:.1f}% of the frames took over {:.0f} ms",
                                100 * static_cast<double>(tally.late) / static_cast<double>(tally.analysed),
                                1000 * latency_budget.count());
  } else if (window.lag_growth > latency_budget) {
    status.reason =
        fmt::format("the lag behind the stream grew by {:.0f} ms", 1000 * window.lag_growth.count());
  } else {
    status.verdict = Verdict::real_time;
  }
  return status;
}

}  // namespace

void LatencyHistogram::add(Seconds latency) {
  const double bin = std::log(std::max(latency / smallest_latency, 1.0)) / std::log(bin_growth);
  ++bins_.at(std::min(static_cast<std::size_t>(bin), bins_.size() - 1));
}

LatencyHistogram& LatencyHistogram::operator+=(const LatencyHistogram& other) {
  std::ranges::transform(bins_, other.bins_, bins_.begin(), std::plus{});
  return *this;
}

Seconds LatencyHistogram::quantile(double share) const {
  double rank = share * std::accumulate(bins_.begin(), bins_.end(), 0.0);
  for (int bin = 0; const double count : bins_) {
    if (count > 0 && rank <= count) return smallest_latency * std::pow(bin_growth, bin + rank / count);
    rank -= count;
    ++bin;
  }
  return {};
}

Tally& Tally::operator+=(const Tally& other) {
  analysed += other.analysed;
  dropped += other.dropped;
  shed += other.shed;
  late += other.late;
  latencies += other.latencies;
  return *this;
}

double Tally::analysed_ratio() const {
  const std::uint64_t lost = dropped + shed;
  return lost == 0 ? 1 : static_cast<double>(analysed) / static_cast<double>(analysed + lost);
}

RealTimeWindow::RealTimeWindow(std::chrono::seconds length, Seconds latency_budget)
    : latency_budget_(latency_budget), seconds_(length.count() + 1) {}

void RealTimeWindow::restart() {
  std::ranges::fill(seconds_, Second{});
  first_received_.reset();
  first_warm_.reset();
}

RealTimeWindow::Second& RealTimeWindow::at(Instant now) {
  Second& second = seconds_[second_of(now) % seconds_.size()];
  if (second.number != second_of(now)) second = {.number = second_of(now)};
  return second;
}

Tally& RealTimeWindow::tally_at(Instant now) {
  if (!first_warm_) first_warm_ = second_of(now + warm_up) + 1;
  return at(now).tally;
}

void RealTimeWindow::received(Instant now, std::size_t bytes) {
  if (!first_received_) first_received_ = second_of(now);
  Second& second = at(now);
  ++second.received;
  second.received_bytes += bytes;
}

void RealTimeWindow::dropped(Instant now) {
  ++tally_at(now).dropped;
}

void RealTimeWindow::shed(Instant now) {
  ++tally_at(now).shed;
}

void RealTimeWindow::analysed(Instant now, Seconds latency, Seconds lag, Seconds reordering) {
  Tally& tally = tally_at(now);
  ++tally.analysed;
  tally.late += latency - reordering > latency_budget_ ? 1 : 0;
  tally.latencies.add(latency);
  at(now).least_lag = std::min(at(now).least_lag.value_or(lag), lag);
}

WindowSummary RealTimeWindow::summary(Instant now) const {
  const std::int64_t end = second_of(now);
  const std::int64_t start = std::max<std::int64_t>(end - (std::ssize(seconds_) - 1), 0);
  const std::int64_t first_warm = first_warm_.value_or(end);

  WindowSummary summary{.whole = first_warm <= start};
  std::vector<Seconds> lags;
  lags.reserve(seconds_.size());
  for (std::int64_t number = std::max(start, first_warm); number < end; ++number) {
    const Second& second = seconds_[number % seconds_.size()];
    if (second.number != number) continue;
    summary.tally += second.tally;
    if (second.least_lag) lags.push_back(*second.least_lag);
  }
  summary.lag_growth = growth_of(lags);
  return summary;
}

ReceivedRates RealTimeWindow::rates(Instant now) const {
  const std::int64_t end = second_of(now);
  // The second in which a connection began holds only part of a second's frames, and often a burst.
  const std::int64_t start = std::max(end - (std::ssize(seconds_) - 1), first_received_.value_or(end) + 1);
  ReceivedRates rates;
  for (std::int64_t number = start; number < end; ++number) {
    const Second& second = seconds_[number % seconds_.size()];
    if (second.number != number) continue;
    const auto seconds = static_cast<double>(end - start);
    rates.fps += static_cast<double>(second.received) / seconds;
    rates.bits_per_second += 8 * static_cast<double>(second.received_bytes) / seconds;
  }
  return rates;
}

RealTimeStatus judge_camera(const WindowSummary& camera, Seconds latency_budget) {
  return judge(camera, camera_share, latency_budget);
}

RealTimeStatus judge_device(std::span<const WindowSummary> cameras, Seconds latency_budget) {
  // Cameras that are still warming up count only while no other can be judged, and then give no verdict.
  WindowSummary all{.whole = std::ranges::any_of(cameras, &WindowSummary::whole)};
  double worst_ratio = 1;
  for (const WindowSummary& camera : cameras) {
    if (camera.whole != all.whole) continue;
    all.tally += camera.tally;
    all.lag_growth = std::max(all.lag_growth, camera.lag_growth);
    worst_ratio = std::min(worst_ratio, camera.tally.analysed_ratio());
  }
  RealTimeStatus status = judge(all, device_share, latency_budget);
  if (status.verdict == Verdict::real_time && worst_ratio < camera_share) {
    status.verdict = Verdict::behind;
    status.reason = fmt::format("one camera had {:.2f}% of its frames analysed", 100 * worst_ratio);
  }
  return status;
}

}  // namespace ocelli
