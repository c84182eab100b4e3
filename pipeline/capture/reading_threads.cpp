#include "pipeline/capture/reading_threads.h"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto round_time = 4ms;
constexpr auto tick_time = 40ms;
constexpr long readers_worth_a_thread = 32;
constexpr int max_events = 256;

std::size_t max_threads() {
  return std::clamp(std::thread::hardware_concurrency() / 4, 2U, 16U);
}

Error cannot_watch(int code) {
  return {ErrorCode::resource_exhausted,
          fmt::format("cannot watch a socket: {}", std::generic_category().message(code))};
}

}  // namespace

// Only its thread frees it, and between rounds, since an event that has been fetched may point to it.
struct Reading::Registration {
  struct Watch {
    Registration* registration;
    int descriptor;
  };

  std::list<Watch> watches;
  std::mutex mutex;  // held while the reader is called
  SocketReader* reader = nullptr;
};

class Reading::Thread {
 public:
  explicit Thread(Pace pace) : pace_(pace), poller_(epoll_create1(EPOLL_CLOEXEC)) {
    if (poller_ < 0) throw cannot_watch(errno);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  ~Thread() {
    thread_ = {};
    close(poller_);
  }

  void add(const std::shared_ptr<Registration>& registration, SocketReader& reader,
           const std::vector<int>& descriptors) {
    const std::lock_guard held(registration->mutex);
    registration->reader = &reader;
    {
      const std::lock_guard lock(mutex_);
      newcomers_.push_back(registration);
    }
    for (const int descriptor : descriptors) {
      epoll_event event{.events = EPOLLIN,
                        .data = {.ptr = &registration->watches.emplace_back(
                                     Registration::Watch{registration.get(), descriptor})}};
      if (epoll_ctl(poller_, EPOLL_CTL_ADD, descriptor, &event) == 0) continue;
      const int code = errno;
      remove(*registration);
      throw cannot_watch(code);
    }
  }

  // Under the registration's mutex.
  void remove(Registration& registration) const {
    if (!std::exchange(registration.reader, nullptr)) return;
    for (const Registration::Watch& watch : registration.watches) unwatch(watch);
  }

 private:
  void unwatch(const Registration::Watch& watch) const {
    epoll_ctl(poller_, EPOLL_CTL_DEL, watch.descriptor, nullptr);
  }

  void run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "capture");
    // NOLINTNEXTLINE(*-avoid-c-arrays): most of it is never touched, and then takes no memory
    const auto scratch = std::make_unique_for_overwrite<char[]>(SocketReader::scratch_bytes);
    std::array<epoll_event, max_events> events{};
    Instant last_round;
    Instant next_tick;
    while (!stop.stop_requested()) {
      const int count = epoll_wait(poller_, events.data(), max_events, tick_time.count());
      const Instant began = Instant::clock::now();
      for (int i = 0; i < count; ++i) {
        const auto& watch = *static_cast<Registration::Watch*>(events[i].data.ptr);
        call(*watch.registration, [&](SocketReader& reader) {
          const std::span room(scratch.get(), SocketReader::scratch_bytes);
          if (!reader.read(watch.descriptor, room, Instant::clock::now())) unwatch(watch);
        });
      }
      if (began >= next_tick) {
        next_tick = began + tick_time;
        tick(began);
      }
      const bool loaded = began - std::exchange(last_round, began) < 2 * round_time;
      if (pace_ == Pace::in_rounds && loaded && count < max_events) {
        std::this_thread::sleep_until(began + round_time);
      }
    }
  }

  void tick(Instant now) {
    {
      const std::lock_guard lock(mutex_);
      registrations_.splice(registrations_.end(), newcomers_);
    }
    registrations_.remove_if([&](const auto& registration) {
      return !call(*registration, [&](SocketReader& reader) { reader.tick(now); });
    });
  }

  // False if its reader is gone.
  bool call(Registration& registration, const auto& step) const {
    const std::lock_guard lock(registration.mutex);
    if (!registration.reader) return false;
    try {
      step(*registration.reader);
    } catch (const std::exception& error) {
      registration.reader->fail(error);
      remove(registration);
    }
    return true;
  }

  const Pace pace_;
  const int poller_;
  std::list<std::shared_ptr<Registration>> registrations_;  // of the thread
  std::mutex mutex_;                                        // taken last
  std::list<std::shared_ptr<Registration>> newcomers_;
  std::jthread thread_;
};

std::shared_ptr<Reading::Thread> Reading::least_busy(Pace pace) {
  static std::mutex mutex;
  static std::map<Pace, std::vector<std::weak_ptr<Thread>>> all;
  const std::lock_guard lock(mutex);
  auto& threads = all[pace];
  std::erase_if(threads, [](const auto& each) { return each.expired(); });
  // Each of a thread's readers holds it once.
  const auto least = std::ranges::min_element(threads, {}, [](const auto& each) { return each.use_count(); });
  if (least != threads.end() &&
      (least->use_count() < readers_worth_a_thread || threads.size() >= max_threads())) {
    if (auto thread = least->lock()) return thread;
  }
  auto thread = std::make_shared<Thread>(pace);
  threads.push_back(thread);
  return thread;
}

Reading::Reading(SocketReader& reader, const std::vector<int>& descriptors, Pace pace)
    : thread_(least_busy(pace)), registration_(std::make_shared<Registration>()) {
  thread_->add(registration_, reader, descriptors);
}

Reading::~Reading() {
  const std::lock_guard lock(registration_->mutex);
  thread_->remove(*registration_);
}

}  // namespace ocelli
