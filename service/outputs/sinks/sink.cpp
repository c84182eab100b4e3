#include "service/outputs/sinks/sink.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "service/model/convert.h"
#include "service/model/json.h"
#include "service/model/names.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto idle_interval = 100ms;
constexpr Seconds first_retry{0.5};
constexpr Seconds longest_asked_wait{600};
constexpr auto late_after = 60s;
constexpr auto overtaking_interval = 500ms;
constexpr std::size_t paces_kept = 3;  // the least counts, so that one slow answer reorders nothing
constexpr int further_tries = 2;       // of a refused notice
constexpr auto try_interval = 250ms;
constexpr auto patience_interval = 1min;
constexpr Seconds longest_round_wait = 1h;
constexpr Seconds longest_trial = 50s;  // callers give up after a minute
constexpr int least_filtered_page = 32;

Instant after(Seconds wait) {
  return Instant::clock::now() + std::chrono::duration_cast<Instant::duration>(wait);
}

bool is_due(Instant due) {
  return Instant::clock::now() >= due;
}

}  // namespace

Sink::Sink(EventLog& log, const std::string& kind, const DeliveryOptions& options,
           std::unique_ptr<Receiver> receiver, std::function<void(v1::Event&)> amend,
           EventFilter::HasLabels has_labels)
    : log_(log),
      kind_(kind),
      name_(options.id == kind ? kind : kind + " " + options.id),
      options_(options),
      amend_(std::move(amend)),
      counter_(log, {.cameras = options.cameras,
                     .types = options.types,
                     .zones = options.zones,
                     .lines = options.lines}),
      backlog_(log.open_cursor(name_)),
      receiver_(std::move(receiver)),
      filter_(options_, std::move(has_labels)),
      newest_sent_(backlog_.cursor().sequence),
      overtaken_retry_(first_retry),
      round_wait_(options.first_round) {}

void Sink::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  spdlog::info("events are sent to {}", name_);
}

Seconds Sink::test(Notice notice, const std::function<bool()>& stopping) {
  // A delivery may be under way, and a broker has to be connected to.
  const Seconds limit = std::min(3 * options_.timeout + 1s, longest_trial);
  const Instant deadline = after(limit);
  const auto trial = std::make_shared<Trial>(Trial{std::move(notice)});
  std::unique_lock lock(mutex_);
  if (trial_)
    throw Error(ErrorCode::resource_exhausted, "another test waits for " + name_ + "; try again shortly");
  trial_ = trial;
  changed_.notify_all();
  while (!changed_.wait_for(lock, idle_interval, [&] { return trial->took.has_value(); })) {
    const bool stopped = stopping();
    if (!stopped && !is_due(deadline)) continue;
    if (trial_ == trial) trial_.reset();
    if (stopped) throw Error(ErrorCode::unavailable, "the service is stopping");
    throw Error(ErrorCode::failed_precondition,
                fmt::format("{} did not take the test: no answer within {:g} s", name_, limit.count()));
  }
  if (trial->failure.empty()) return trial->took.value_or(Seconds());
  throw Error(ErrorCode::failed_precondition,
              fmt::format("{} did not take the test: {}", name_, trial->failure));
}

void Sink::run_trial(Trial& trial, const std::stop_token& stop) {
  const Instant start = Instant::clock::now();
  std::string failure;
  try {
    receiver_->tend(stop);
    for (const RefusedNotice& refusal : receiver_->deliver({&trial.notice, 1}, stop))
      failure = refusal.reason;
  } catch (const std::exception& error) {
    failure = error.what();
  }
  const std::lock_guard lock(mutex_);
  trial.failure = printable(failure);
  trial.took = Instant::clock::now() - start;
  changed_.notify_all();
}

void Sink::finish() {
  const std::lock_guard lock(mutex_);
  finishing_ = true;
  changed_.notify_all();
}

void Sink::wait_until_finished(Instant deadline) {
  if (!thread_.joinable()) return;
  std::unique_lock lock(mutex_);
  if (!changed_.wait_until(lock, deadline, [&] { return finished_; })) thread_.request_stop();
}

v1::System::Sink Sink::status() const {
  std::unique_lock lock(mutex_);
  v1::System::Sink status = status_;
  const Backlog backlog = backlog_;
  lock.unlock();
  status.set_id(options_.id);
  status.set_kind(kind_);
  const auto count = [&](const auto& ranges) {
    std::int64_t sum = 0;
    for (const LogRange range : ranges) sum += counter_.count(range);
    return sum;
  };
  status.set_undelivered_events(counter_.count(backlog.next(Lane::current)) +
                                count(backlog.cursor().overtaken));
  status.set_set_aside_events(count(backlog.cursor().refused));
  return status;
}

void Sink::run(const std::stop_token& stop) {
  Seconds retry = first_retry;
  std::unique_lock lock(mutex_);
  while (!finished_ && !stop.stop_requested()) {
    const bool last = finishing_;
    const auto trial = std::exchange(trial_, nullptr);
    lock.unlock();
    if (trial) run_trial(*trial, stop);
    bool more = false;
    Seconds pause{0};
    try {
      more = step(stop);
      retry = first_retry;
      if (!more && !last) log_.wait_after(backlog_.cursor().sequence, idle_interval);
    } catch (const std::exception& error) {
      pause = pause_after(error, retry, stop);
    }
    lock.lock();
    if (pause > Seconds(0)) changed_.wait_for(lock, stop, pause, [&] { return finishing_ || trial_; });
    finished_ = (last && !more) || (finishing_ && pause > Seconds(0));
  }
  changed_.notify_all();
}

Seconds Sink::pause_after(const std::exception& error, Seconds& retry, const std::stop_token& stop) {
  if (!stop.stop_requested()) report(printable(error.what()));
  const Seconds pause = std::min(retry, options_.max_retry);
  retry = 2 * pause;
  const auto* later = dynamic_cast<const RetryLater*>(&error);
  return later != nullptr ? std::max(pause, std::min(later->wait(), longest_asked_wait)) : pause;
}

// Returns whether there may be more to do at once.
bool Sink::step(const std::stop_token& stop) {
  count_missed(log_.kept().oldest - 1);
  const auto complaint = receiver_->tend(stop);
  let_current_overtake();
  begin_round_if_due();
  bool sent = serve(Lane::current, stop);
  try {
    sent = sent || (is_due(overtaken_due_) && (serve(Lane::overtaken, stop) || serve(Lane::refused, stop)));
    if (sent) overtaken_retry_ = first_retry;
  } catch (const MaybeRefused& error) {
    overtaken_due_ = after(pause_after(error, overtaken_retry_, stop));
    trouble_ = error.what();
  }
  report(printable(complaint.empty() ? trouble_ : complaint));
  return sent || log_.newest() > backlog_.cursor().sequence || receiver_->use_idle_time(stop);
}

void Sink::count_missed(std::int64_t gone) {
  const auto fresh = backlog_.owed({missed_until_, gone});
  if (fresh == 0) return;
  if (backlog_.owed({0, missed_until_}) == 0)
    spdlog::warn("{} misses events, which retention removed first", name_);
  missed_until_ = gone;
  const std::lock_guard lock(mutex_);
  status_.set_missed_events(status_.missed_events() + fresh);
}

// Order is given up only where keeping it would cost a new event that many seconds: a few behind events that
// are late anyway, and more behind any others.
void Sink::let_current_overtake() {
  if (paces_.size() < paces_kept || !is_due(overtaking_due_)) return;
  overtaking_due_ = after(overtaking_interval);
  for (const auto& [age, tolerated] : {std::pair(late_after, 2s), {2s, 10s}}) {
    const LogRange current = backlog_.next(Lane::current);
    const auto wait_behind = [&](LogRange range) { return std::ranges::min(paces_) * counter_.count(range); };
    if (wait_behind(current) < tolerated) return;
    auto query = query_of(current, 1);
    query.start = std::chrono::system_clock::now() - age;
    query.end = std::chrono::system_clock::now() + late_after;
    const auto young = log_.read(query);
    const auto through = young.events.empty() ? young.reached : young.reached - 1;
    if (wait_behind({current.after, through}) < tolerated) continue;
    const std::lock_guard lock(mutex_);
    backlog_.overtake(through);
  }
}

void Sink::begin_round_if_due() {
  if (backlog_.cursor().refused.empty()) {
    round_due_.reset();
    round_wait_ = options_.first_round;
  } else if (!round_due_) {
    round_due_ = after(round_wait_);
  } else if (is_due(*round_due_) && backlog_.next(Lane::refused) == LogRange()) {
    round_wait_ = std::min(2 * round_wait_, longest_round_wait);
    round_due_ = after(round_wait_);
    const std::lock_guard lock(mutex_);
    backlog_.begin_round();
  }
}

EventQuery Sink::query_of(LogRange range, int limit) const {
  return {.cameras = options_.cameras,
          .types = options_.types,
          .after = range.after,
          .before = range.through + 1,
          .limit = limit,
          .zones = options_.zones,
          .lines = options_.lines};
}

// Up to `limit` events that the receiver takes. It may have none, though it has reached further.
EventPage Sink::wanted_page(LogRange range, int limit) {
  if (filter_.takes_all()) return log_.read(query_of(range, limit));
  auto page = log_.read(query_of(range, std::max(limit, least_filtered_page)));
  for (v1::Event& event : std::exchange(page.events, {})) {
    if (!filter_.takes(event)) continue;
    page.events.push_back(std::move(event));
    if (std::ssize(page.events) < limit) continue;
    page.reached = event_sequence(page.events.back().id());
    break;
  }
  return page;
}

// Returns whether the lane had anything for the receiver. It passes a gap only once that has been told of it.
bool Sink::serve(Lane lane, const std::stop_token& stop) {
  const LogRange range = backlog_.next(lane);
  if (range.after >= std::min(range.through, log_.newest())) return false;
  // One at a time shows which of them the receiver cannot take.
  const bool singly = lane == Lane::refused || doubted_.contains(lane);
  auto page = wanted_page(range, singly ? 1 : receiver_->window());
  if (lane == Lane::refused) page.missed = 0;
  if (page.missed > 0) {
    page.events.clear();
    page.reached = range.after + page.missed;
    count_missed(page.reached);  // retention may have run since the step began
  }
  const auto notices = notices_of(page);
  settle(lane, page, notices.empty() ? std::vector<RefusedNotice>() : offer(lane, notices, stop));
  return !notices.empty() || lane != Lane::current;
}

std::vector<Notice> Sink::notices_of(const EventPage& page) const {
  const RunHistory& runs = log_.runs();
  if (page.missed > 0) {
    return {{.id = fmt::format("missed-{}-{}", page.missed, runs.token(page.reached)),
             .type = std::string(missed_type),
             .json = fmt::format(R"({{"type":"{}","missed_events":"{}"}})", missed_type, page.missed),
             .missed = page.missed}};
  }
  std::vector<Notice> notices;
  const auto now = std::chrono::system_clock::now();
  for (v1::Event event : page.events) {
    const EvidenceKey key = evidence_key(event);
    // One that is dated ahead was logged under a clock that has since been put right.
    if (key.sequence < newest_sent_ || std::chrono::abs(now - to_time(event.time())) > late_after)
      event.set_late(true);
    if (amend_) amend_(event);
    auto json = to_json(event, JsonLayout::one_line);
    json.pop_back();
    notices.push_back({runs.token(key.sequence), event.camera(), v1::Event::Type_Name(event.type()),
                       std::move(json), event, key});
  }
  return notices;
}

// Returns those that are to be set aside.
std::vector<RefusedNotice> Sink::offer(Lane lane, std::span<const Notice> notices,
                                       const std::stop_token& stop) {
  const auto start = Instant::clock::now();
  try {
    auto refusals = receiver_->deliver(notices, stop);
    doubted_.erase(lane);
    paces_.emplace_back((Instant::clock::now() - start) / notices.size());
    if (paces_.size() > paces_kept) paces_.pop_front();
    if (refusals.empty() || lane == Lane::refused || !is_due(patience_due_)) return refusals;
    return offer_again(notices, std::move(refusals), stop);
  } catch (const MaybeRefused& error) {
    if (stop.stop_requested()) throw;
    if (lane == Lane::refused) return {{0, error.what()}};
    if (start - doubted_.try_emplace(lane, start).first->second < options_.doubt) throw;
    doubted_.erase(lane);
    set_aside_in_doubt_ = true;
    return {{0, error.what()}};
  }
}

std::vector<RefusedNotice> Sink::offer_again(std::span<const Notice> notices,
                                             std::vector<RefusedNotice> refusals,
                                             const std::stop_token& stop) {
  for (int tries = 0; tries < further_tries && !refusals.empty(); ++tries) {
    std::this_thread::sleep_for(try_interval);
    std::erase_if(refusals, [&](const RefusedNotice& refusal) {
      return receiver_->deliver(notices.subspan(refusal.index, 1), stop).empty();
    });
  }
  return refusals;
}

void Sink::settle(Lane lane, const EventPage& page, const std::vector<RefusedNotice>& refusals) {
  const auto start = backlog_.next(lane).after;
  const auto sequence_at = [&](std::size_t index) { return event_sequence(page.events.at(index).id()); };
  const auto refused = page.missed > 0 ? 0 : std::ssize(refusals);  // the news of a gap cannot be kept
  const auto delivered = std::ssize(page.events) - refused;
  bool all_kept = true;
  {
    const std::lock_guard lock(mutex_);
    backlog_.advance(lane, page.reached);
    // With the events before it that the receiver does not want, so that refusals in a row make one range.
    for (const auto& [index, reason] : std::span(refusals).first(refused)) {
      all_kept &= backlog_.set_aside({index == 0 ? start : sequence_at(index - 1), sequence_at(index)});
    }
    status_.set_delivered_events(status_.delivered_events() + delivered);
    if (lane != Lane::refused) status_.set_refused_events(status_.refused_events() + refused);
  }
  log_.move_cursor(name_, backlog_.cursor());

  if (delivered > 0 || page.missed > 0) trouble_.clear();
  if (delivered > 0) {
    newest_sent_ = std::max(newest_sent_, sequence_at(page.events.size() - 1));
    // The fault may have been the receiver's own, and over now.
    if (std::exchange(set_aside_in_doubt_, false)) round_due_ = Instant::clock::now();
  }
  if (refused == 0 || lane == Lane::refused) return;
  trouble_ = refusals.back().reason;
  if (!is_due(patience_due_)) return;
  patience_due_ = after(patience_interval);
  spdlog::warn("{} refused event {}, which is set aside and offered again later{}: {}", name_,
               page.events.at(refusals.back().index).id(), all_kept ? "" : ", in place of the oldest such",
               printable(trouble_));
}

void Sink::report(const std::string& problem) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(*status_.mutable_problem(), problem) == problem) return;
  }
  if (problem.empty()) return spdlog::info("{} works again", name_);
  spdlog::warn("{} fails: {}", name_, problem);
}

}  // namespace ocelli
