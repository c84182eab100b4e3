#include "pipeline/evidence/footage.h"

#include <utility>

namespace ocelli {

void Footage::keep(Seconds length) {
  const std::lock_guard lock(mutex_);
  for (AccessUnitHistory& each : histories_) each.set_length(length);
}

void Footage::set_privacy(std::vector<Polygon> areas) {
  const std::lock_guard lock(mutex_);
  privacy_ = std::move(areas);
}

void Footage::set_main(std::optional<std::string> problem) {
  const std::lock_guard lock(mutex_);
  main_problem_ = std::move(problem);
}

void Footage::forget(StreamRole role) {
  const std::lock_guard lock(mutex_);
  history(role).clear();
  alignment_ = {};
}

void Footage::connected(StreamRole role) {
  const std::lock_guard lock(mutex_);
  history(role).mark_break();
  alignment_.checked.reset();
  alignment_.next_search = {};
}

void Footage::mark_break(StreamRole role) {
  const std::lock_guard lock(mutex_);
  history(role).mark_break();
}

void Footage::add(StreamRole role, const AccessUnit& unit) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(sizes_.at(static_cast<std::size_t>(role)), unit.format->size) != unit.format->size)
    alignment_.framing.reset();
  // No clip holds these, and raw pictures would tie up their driver's few buffers.
  if (unit.format->codec != Codec::other) history(role).add(unit);
}

void Footage::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

Footage::Hold Footage::hold(Instant since) {
  Hold hold = std::make_shared<Instant>(since);
  const std::lock_guard lock(mutex_);
  for (AccessUnitHistory& each : histories_) each.hold(hold);
  return hold;
}

std::vector<KeptUnit> Footage::arrivals(StreamRole role) const {
  std::unique_lock lock(mutex_);
  std::vector<KeptUnit> units = history(role).units();
  lock.unlock();
  date_by_arrival(units);
  return units;
}

std::vector<KeptUnit> Footage::units(StreamRole role) const {
  std::vector<KeptUnit> units = arrivals(role);
  if (role == StreamRole::analysed) return units;
  const auto lag = std::chrono::round<Instant::duration>(alignment().lag);
  for (KeptUnit& kept : units) kept.taken -= lag;
  return units;
}

Instant Footage::latest_arrival(StreamRole role) const {
  const std::lock_guard lock(mutex_);
  return history(role).latest_arrival();
}

bool Footage::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

std::optional<std::string> Footage::main_problem() const {
  const std::lock_guard lock(mutex_);
  return main_problem_;
}

Alignment Footage::alignment() const {
  const std::lock_guard lock(mutex_);
  return alignment_;
}

void Footage::align(const std::function<void(Alignment&)>& change) {
  const std::lock_guard lock(mutex_);
  change(alignment_);
}

std::vector<Polygon> Footage::privacy() const {
  const std::lock_guard lock(mutex_);
  return privacy_;
}

std::vector<Framing> Footage::framings(Size size) const {
  const std::lock_guard lock(mutex_);
  const bool known = alignment_.framing && size == sizes_.back() && framings_differ(sizes_.front(), size);
  return known ? std::vector{*alignment_.framing} : possible_framings(sizes_.front(), size);
}

std::vector<Polygon> Footage::placed(const std::vector<Polygon>& areas, StreamRole role, Size size) const {
  return role == StreamRole::analysed ? areas : on_main(areas, framings(size));
}

}  // namespace ocelli
