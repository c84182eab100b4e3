#include "service/sinks/sink.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "service/api/names.h"
#include "service/messages/json.h"
#include "service/messages/text.h"

namespace ocelli {
namespace {

constexpr std::chrono::milliseconds idle_interval(100);
constexpr Seconds first_retry{0.5};
constexpr Seconds longest_asked_wait{600};

std::vector<Notice> notices_of(const EventPage& page, const RunHistory& runs,
                               const std::function<void(v1::Event&)>& amend) {
  std::vector<Notice> notices;
  if (page.missed > 0) {
    notices.push_back(
        {.id = fmt::format("missed-{}-{}", page.missed, runs.token(page.oldest - 1)),
         .json = fmt::format(R"({{"type":"EVENTS_MISSED","missed_events":"{}"}})", page.missed)});
  }
  for (v1::Event event : page.events) {
    auto id = runs.token(event_sequence(event.id()));
    if (amend) amend(event);
    auto json = to_json(event, JsonLayout::one_line);
    json.pop_back();
    notices.push_back({std::move(id), event.camera(), v1::Event::Type_Name(event.type()), std::move(json)});
  }
  return notices;
}

}  // namespace

Sink::Sink(EventLog& log, const std::string& kind, const DeliveryOptions& options,
           std::unique_ptr<Receiver> receiver, std::function<void(v1::Event&)> amend)
    : log_(log),
      name_(options.id == kind ? kind : kind + " " + options.id),
      options_(options),
      amend_(std::move(amend)),
      undelivered_(log, {.cameras = options.cameras, .types = options.types}),
      receiver_(std::move(receiver)),
      status_{.id = options.id, .kind = kind},
      cursor_(log.open_cursor(name_)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Sink::finish() {
  const std::lock_guard lock(mutex_);
  finishing_ = true;
  changed_.notify_all();
}

void Sink::wait_until_finished(Instant deadline) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_until(lock, deadline, [&] { return finished_; })) thread_.request_stop();
}

SinkStatus Sink::status() const {
  const auto undelivered = undelivered_.count_after(backlog().after);
  const std::lock_guard lock(mutex_);
  SinkStatus status = status_;
  status.undelivered = undelivered;
  return status;
}

EventQuery Sink::backlog() const {
  const std::lock_guard lock(mutex_);
  return {.cameras = options_.cameras, .types = options_.types, .after = cursor_};
}

void Sink::run(const std::stop_token& stop) {
  Seconds retry = first_retry;
  std::unique_lock lock(mutex_);
  while (!finished_ && !stop.stop_requested()) {
    const bool last = finishing_;
    lock.unlock();
    bool more = false;
    Seconds pause{0};
    try {
      more = deliver_next(stop);
      report({});
      retry = first_retry;
      if (!more && !last) log_.wait_after(backlog().after, idle_interval);
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) report(printable(error.what()));
      pause = std::min(retry, options_.max_retry);
      retry = 2 * pause;
      if (const auto* later = dynamic_cast<const RetryLater*>(&error)) {
        pause = std::max(pause, std::min(later->wait(), longest_asked_wait));
      }
    }
    lock.lock();
    if (pause > Seconds(0)) changed_.wait_for(lock, stop, pause, [&] { return finishing_; });
    finished_ = (last && !more) || (finishing_ && pause > Seconds(0));
  }
  changed_.notify_all();
}

// Returns whether the cursor moved. It passes a gap only once the receiver has been told of it.
bool Sink::deliver_next(const std::stop_token& stop) {
  auto query = backlog();
  query.limit = receiver_->window();
  const auto page = log_.newest() > query.after ? log_.read(query) : EventPage{.reached = query.after};
  if (const auto fresh = page.oldest - 1 - std::max(query.after, missed_until_); fresh > 0) {
    if (missed_until_ <= query.after) spdlog::warn("{} misses events, which retention removed first", name_);
    missed_until_ = page.oldest - 1;
    const std::lock_guard lock(mutex_);
    status_.missed += fresh;
  }
  receiver_->tend(stop);
  if (page.reached == query.after) return false;
  const auto notices = notices_of(page, log_.runs(), amend_);
  if (!notices.empty()) receiver_->deliver(notices, stop);
  log_.move_cursor(name_, page.reached);
  const std::lock_guard lock(mutex_);
  cursor_ = page.reached;
  status_.delivered += std::ssize(page.events);
  return true;
}

void Sink::report(const std::string& problem) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(status_.problem, problem) == problem) return;
  }
  if (problem.empty()) return spdlog::info("{} works again", name_);
  spdlog::warn("{} fails, and its events wait: {}", name_, problem);
}

}  // namespace ocelli
