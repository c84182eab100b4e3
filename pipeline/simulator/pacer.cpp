#include "pipeline/simulator/pacer.h"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "vision/error.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds round_time{4};

int milliseconds_until(Instant time) {
  constexpr std::chrono::milliseconds longest = std::chrono::hours(1);
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now());
  return static_cast<int>(std::clamp(left, {}, longest).count());
}

}  // namespace

Pacer::Pacer() : poller_(epoll_create1(EPOLL_CLOEXEC)), bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  epoll_event event{.events = EPOLLIN, .data = {.fd = bell_}};
  if (poller_ < 0 || bell_ < 0 || epoll_ctl(poller_, EPOLL_CTL_ADD, bell_, &event) != 0) {
    const std::string cause = std::generic_category().message(errno);
    close(poller_);
    close(bell_);
    throw Error(ErrorCode::resource_exhausted, "cannot simulate cameras: " + cause);
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Pacer::~Pacer() {
  thread_.request_stop();
  eventfd_write(bell_, 1);
  thread_.join();
  close(poller_);
  close(bell_);
}

void Pacer::add(std::unique_ptr<RtspSession> session) {
  const std::lock_guard lock(mutex_);
  newcomers_.push_back(std::move(session));
  eventfd_write(bell_, 1);
}

void Pacer::run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "simulator");
  // Real cameras do not slow down when their receiver is overloaded. Without the privilege, nothing changes.
  constexpr int niceness = -15;
  setpriority(PRIO_PROCESS, gettid(), niceness);

  std::array<epoll_event, 64> events{};
  Instant next_round;
  while (!stop.stop_requested()) {
    const int timeout = queue_.empty() ? -1 : milliseconds_until(std::max(queue_.begin()->first, next_round));
    const int count = epoll_wait(poller_, events.data(), std::ssize(events), timeout);
    for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
      if (event.data.fd == bell_) {
        welcome_newcomers();
        continue;
      }
      Client& client = clients_.at(event.data.fd);
      if (event.events & EPOLLOUT) client.session->flush();
      if (event.events != EPOLLOUT) client.session->serve();
      settle(client);
    }
    if (const Instant now = Clock::now(); now >= next_round) {
      next_round = now + round_time;
      send_due(now);
    }
  }
}

void Pacer::welcome_newcomers() {
  eventfd_t rings = 0;
  eventfd_read(bell_, &rings);
  std::unique_lock lock(mutex_);
  auto sessions = std::exchange(newcomers_, {});
  lock.unlock();
  for (auto& session : sessions) {
    Client& client = clients_[session->descriptor()];
    client.session = std::move(session);
    settle(client);
  }
}

void Pacer::send_due(Instant now) {
  while (!queue_.empty() && queue_.begin()->first <= now) {
    auto entry = queue_.extract(queue_.begin());
    Client& client = *entry.mapped();
    SimulatedFeed& feed = *client.session->feed();
    feed.advance(now);
    entry.key() = feed.due();
    client.turn = queue_.insert(std::move(entry));
    settle(client);
  }
}

void Pacer::settle(Client& client) {
  RtspSession& session = *client.session;
  const int descriptor = session.descriptor();
  epoll_event wanted{.events = EPOLLIN | (session.backlogged() ? std::uint32_t{EPOLLOUT} : 0U),
                     .data = {.fd = descriptor}};
  const std::uint32_t watched = std::exchange(client.watched, std::uint32_t{wanted.events});
  const bool watching = watched == client.watched ||
                        epoll_ctl(poller_, watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, descriptor, &wanted) == 0;
  if (session.over() || !watching) {
    // Closing is not enough while a child that is being started holds the descriptor too.
    epoll_ctl(poller_, EPOLL_CTL_DEL, descriptor, nullptr);
    if (client.turn) queue_.erase(*client.turn);
    clients_.erase(descriptor);
  } else if (session.feed() && !client.turn) {
    client.turn = queue_.emplace(session.feed()->due(), &client);
  }
  feeds_ = static_cast<int>(queue_.size());
}

}  // namespace ocelli
