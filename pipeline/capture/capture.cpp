#include "pipeline/capture/capture.h"

#include <glib.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <thread>

#include "pipeline/capture/camera_link.h"

namespace ocelli {
namespace {

constexpr std::chrono::milliseconds round_time{50};
constexpr int connects_per_round = 10;  // 200 a second, so that a crowd does not starve those who stream

class LinkHandle final : public Capture {
 public:
  explicit LinkHandle(std::shared_ptr<CameraLink> link) : link_(std::move(link)) {}
  ~LinkHandle() override { link_->close(); }

 private:
  const std::shared_ptr<CameraLink> link_;
};

struct Job {
  std::shared_ptr<CameraLink> link;
  CameraLink::Chore chore;
};

void run_job(gpointer data, gpointer) {
  const std::unique_ptr<Job> job(static_cast<Job*>(data));
  job->link->perform(job->chore);
}

}  // namespace

class CaptureSupervisor::Impl {
 public:
  explicit Impl(CaptureOptions options) : options_(std::move(options)) {}

  ~Impl() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    thread_.join();
    g_thread_pool_free(workers_, FALSE, TRUE);
  }

  std::unique_ptr<Capture> open(Source source, CaptureListener& listener) {
    auto link = std::make_shared<CameraLink>(std::move(source), options_, logins_, listener);
    const std::lock_guard lock(mutex_);
    newcomers_.push_back(link);
    return std::make_unique<LinkHandle>(std::move(link));
  }

 private:
  using Links = std::list<std::shared_ptr<CameraLink>>;

  void run() {
    Links links;
    while (admit(links)) {
      make_round(links);
      std::this_thread::sleep_for(round_time);
    }
  }

  bool admit(Links& links) {
    const std::lock_guard lock(mutex_);
    links.splice(links.end(), newcomers_);
    return !closing_ || !links.empty();
  }

  void make_round(Links& links) {
    const Instant now = std::chrono::steady_clock::now();
    const auto busy = std::ranges::count_if(links, [&](const auto& link) { return link->in_handshake(now); });
    const auto room = std::min<std::ptrdiff_t>(connects_per_round, options_.handshakes - busy);
    Links connecting;  // they go to the back, so that failing cameras cannot take every turn
    for (auto next = links.begin(); next != links.end();) {
      const auto link = next++;
      const auto chore = (*link)->next_chore(now, std::ssize(connecting) < room);
      if (chore == CameraLink::Chore::forget) {
        links.erase(link);
      } else if (chore != CameraLink::Chore::none) {
        g_thread_pool_push(workers_, new Job{*link, chore}, nullptr);
        if (chore == CameraLink::Chore::connect) connecting.splice(connecting.end(), links, link);
      }
    }
    links.splice(links.end(), connecting);
  }

  const CaptureOptions options_;
  LoginGate logins_;
  // A chore that waits for a dead camera must delay no other, so the pool grows as needed and shrinks again.
  // A camera has one chore at a time, which bounds it.
  GThreadPool* const workers_ = g_thread_pool_new(run_job, nullptr, -1, FALSE, nullptr);

  std::mutex mutex_;  // taken last
  Links newcomers_;
  bool closing_ = false;

  std::thread thread_{[this] { run(); }};
};

CaptureSupervisor::CaptureSupervisor(CaptureOptions options)
    : impl_(std::make_unique<Impl>(std::move(options))) {}
CaptureSupervisor::~CaptureSupervisor() = default;

std::unique_ptr<Capture> CaptureSupervisor::open(Source source, CaptureListener& listener) {
  source_kind(source.uri);
  return impl_->open(std::move(source), listener);
}

}  // namespace ocelli
