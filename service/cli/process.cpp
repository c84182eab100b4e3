#include "service/cli/process.h"

#include <poll.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "pipeline/base/descriptor_limit.h"

namespace ocelli::cli {
namespace {

// All are safe to touch in a signal handler.
std::atomic<int> stop_requests = 0;
const int stop_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
const int hangup_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

void on_signals(void (*handler)(int), std::initializer_list<int> numbers = {SIGINT, SIGTERM}) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int number : numbers) sigaction(number, &action, nullptr);
}

}  // namespace

void prepare_process() {
  spdlog::set_default_logger(spdlog::stderr_color_mt("ocelli"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%-7l%$ %v", spdlog::pattern_time_type::utc);
  raise_descriptor_limit();
  // Or GStreamer would reach RTSP cameras through the environment's web proxy.
  setenv("GIO_USE_PROXY_RESOLVER", "dummy", 1);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
}

void exit_on_signal() {
  on_signals([](int /*number*/) { _exit(0); });
}

void stop_on_signal() {
  on_signals([](int /*number*/) { request_stop(); });
}

void survive_hangups() {
  on_signals([](int /*number*/) { eventfd_write(hangup_event, 1); }, {SIGHUP});
}

void survive_broken_pipes() {
  std::signal(SIGPIPE, SIG_IGN);
}

void exit_within(Seconds limit, int code) {
  std::thread([limit, code] {
    std::this_thread::sleep_for(limit);
    alarm(1);  // should the log block
    spdlog::warn("not everything had closed after {:g} s; leaving the rest to the system", limit.count());
    _exit(code);
  }).detach();
}

void request_stop() {
  if (stop_requests++ == 0) eventfd_write(stop_event, 1);
}

bool stop_requested() {
  return stop_requests > 0;
}

bool stop_repeated() {
  return stop_requests > 1;
}

bool wait_for_stop(Seconds limit) {
  pollfd event{stop_event, POLLIN, 0};
  poll(&event, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(limit).count()));
  return stop_requested();
}

void wait_until_stopped(const std::function<void()>& on_hangup) {
  std::array<pollfd, 2> events{{{stop_event, POLLIN, 0}, {hangup_event, POLLIN, 0}}};
  while (!stop_requested()) {
    if (eventfd_t count = 0; eventfd_read(hangup_event, &count) == 0) on_hangup();
    poll(events.data(), events.size(), -1);
  }
}

}  // namespace ocelli::cli
