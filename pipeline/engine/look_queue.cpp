#include "pipeline/engine/look_queue.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

std::size_t ring_of(const LookOrder& order) {
  return static_cast<std::size_t>(order.pixels.view().memory);
}

std::size_t bytes_of(const LookOrder& order) {
  return FrameRing::slot_bytes(order.pixels.view().layout);
}

}  // namespace

LookJob LookQueue::Look::job() const {
  const LookOrder& order = entry->order;
  return {order.pixels.view(), order.request.regions.at(region), order.hidden.get()};
}

void LookQueue::add(const std::shared_ptr<Lane>& lane, LookOrder order, Instant now, Ended& ended) {
  const Memory memory = order.pixels.view().memory;
  const std::size_t ring = ring_of(order);
  const std::size_t regions = order.request.regions.size();
  held_.at(ring) += bytes_of(order);
  auto entry = std::make_shared<Entry>(Entry{lane, std::move(order), now});
  if (entry->order.waits) return start(entry, regions);

  const bool urgent = entry->order.request.for_new_track && lane->urgent_in_a_row < max_urgent_in_a_row;
  if (!urgent) lane->urgent_in_a_row = 0;
  const Rank rank{!urgent, -std::int64_t{entry->order.priority}, lane->last_turn, ++tickets_};
  lane->waiting = rank;
  by_ticket_.emplace(rank.ticket, waiting_.emplace(rank, std::move(entry)).first);
  waiting_looks_ += regions;
  while (held_.at(ring) > room_.at(ring) && miss_last(memory, ended)) continue;
}

void LookQueue::expire(Instant now, Ended& ended) {
  for (auto since = oldest(); since && now - *since >= patience; since = oldest())
    miss(by_ticket_.begin()->second, ended);
}

bool LookQueue::miss_last(Memory memory, Ended& ended) {
  const auto last = std::find_if(waiting_.rbegin(), waiting_.rend(), [&](const auto& each) {
    return each.second->order.pixels.view().memory == memory;
  });
  if (last == waiting_.rend()) return false;
  miss(std::prev(last.base()), ended);
  return true;
}

void LookQueue::withdraw(Lane& lane, Ended& ended) {
  if (lane.waiting) end(remove(waiting_.find(*lane.waiting)), ended);
}

void LookQueue::withdraw_all(Ended& ended) {
  while (!waiting_.empty()) end(remove(waiting_.begin()), ended);
}

std::vector<LookQueue::Look> LookQueue::take(std::size_t most, bool start_more, Instant now) {
  std::vector<Look> looks;
  while (looks.size() < most) {
    if (started_.empty() && start_more && !waiting_.empty()) start_first(now);
    if (started_.empty()) break;
    looks.push_back(std::move(started_.front()));
    started_.pop_front();
  }
  return looks;
}

// While orders are about to be missed, each gets only the region that it needs most, so that more cameras get
// one. None gives up anything for the sake of a lower priority.
void LookQueue::start_first(Instant now) {
  const bool short_of_time = now - oldest().value() >= patience / 2;
  const Rank rank = waiting_.begin()->first;
  const std::shared_ptr<Entry> entry = remove(waiting_.begin());
  const bool above_next = !waiting_.empty() && rank.unimportance < waiting_.begin()->first.unimportance;
  entry->lane->last_turn = ++turns_;
  if (!rank.routine) ++entry->lane->urgent_in_a_row;
  const std::size_t regions = short_of_time && !above_next ? 1 : entry->order.request.regions.size();
  start(entry, regions);
}

void LookQueue::start(const std::shared_ptr<Entry>& entry, std::size_t regions) {
  entry->unfinished = regions;
  for (std::size_t i = 0; i < regions; ++i) {
    entry->regions.push_back({entry->order.request.regions.at(i)});
    started_.push_back({entry, i});
  }
}

void LookQueue::finish(const Look& look, std::optional<std::vector<Detection>> detections, Ended& ended) {
  Entry& entry = *look.entry;
  if (detections) entry.regions.at(look.region).detections = std::move(*detections);
  entry.failed = entry.failed || !detections;
  if (--entry.unfinished > 0) return;
  if (entry.failed) entry.regions.clear();
  count(entry);
  end(look.entry, ended);
}

std::optional<Instant> LookQueue::oldest() const {
  if (by_ticket_.empty()) return std::nullopt;
  return by_ticket_.begin()->second->second->since;
}

std::shared_ptr<LookQueue::Entry> LookQueue::remove(Waiting::iterator place) {
  std::shared_ptr<Entry> entry = std::move(place->second);
  by_ticket_.erase(place->first.ticket);
  waiting_.erase(place);
  waiting_looks_ -= entry->order.request.regions.size();
  entry->lane->waiting.reset();
  return entry;
}

void LookQueue::miss(Waiting::iterator place, Ended& ended) {
  std::shared_ptr<Entry> entry = remove(place);
  count(*entry);
  end(std::move(entry), ended);
}

void LookQueue::count(Entry& entry) {
  for (LookCounters* const counters : {&counters_, &entry.lane->counters}) {
    counters->made += entry.regions.size();
    counters->missed += entry.order.request.regions.size() - entry.regions.size();
  }
}

void LookQueue::end(std::shared_ptr<Entry> entry, Ended& ended) {
  held_.at(ring_of(entry->order)) -= bytes_of(entry->order);
  entry->order.pixels = {};
  ended.push_back(std::move(entry));
}

}  // namespace ocelli
