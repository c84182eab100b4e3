#include "service/fleet/api/worker_links.h"

#include <spdlog/spdlog.h>

#include <mutex>
#include <set>
#include <thread>

#include "ocelli/v1/system.pb.h"
#include "service/fleet/api/grpc_calls.h"
#include "service/fleet/fleet_view.h"
#include "service/fleet/kube/clock.h"
#include "service/model/address.h"
#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds probe_interval{0.5};
constexpr Seconds probe_limit{3};
// Hundreds of TLS handshakes at once would all take longer than that.
constexpr int probes_at_once = 32;

using Channels = std::map<std::string, std::shared_ptr<const Channel>>;

struct Link {
  std::string run;
  std::string address;
  bool alive = true;
  bool gone = false;  // it has stopped, or its address is another's now
  bool answers = true;
  std::shared_ptr<const Channel> channel;  // opened by the first probe or call
};

}  // namespace

struct WorkerLinks::Impl {
  Impl(const FleetView& fleet, WorkerSecurity credentials) : view(fleet), security(std::move(credentials)) {}

  Roster follow_view() {
    const std::lock_guard lock(mutex);
    const auto seen = view.workers();
    std::set<std::string_view> taken;
    for (const auto& worker : seen) {
      if (worker.alive) taken.insert(worker.record->address);
    }
    Roster roster;
    for (const SeenWorker& worker : seen) {
      const auto& record = worker.record;
      const bool alive = worker.alive;
      Link& link = links[record->name];
      if (link.run != record->run || link.address != record->address) link = {record->run, record->address};
      // One that has only lost Kubernetes still has events to give, and passes the next probe.
      if (link.alive && !alive) link.answers = false;
      link.alive = alive;
      link.gone = record->stopped || (!alive && taken.contains(link.address));
      roster[record->name] = {link.run, link.answers && !link.gone, record->stopped};
    }
    std::erase_if(links, [&](const auto& entry) { return !roster.contains(entry.first); });
    return roster;
  }

  // With the mutex held.
  static void give_up(const std::string& worker, Link& link, const std::string& why) {
    if (std::exchange(link.answers, false)) {
      spdlog::warn("worker {} at {} does not answer: {}", worker, printable(link.address), printable(why));
    }
  }

  std::shared_ptr<const Channel> channel(const std::string& worker) {
    const std::lock_guard lock(mutex);
    const auto found = links.find(worker);
    if (found == links.end() || found->second.gone) return nullptr;
    Link& link = found->second;
    try {
      if (!link.channel) link.channel = open_channel(link.address, security);
    } catch (const Error& error) {
      give_up(worker, link, error.what());
    }
    return link.channel;
  }

  void broke(const std::string& worker, const Channel& used, const std::string& why) {
    const std::lock_guard lock(mutex);
    const auto found = links.find(worker);
    if (found != links.end() && found->second.channel.get() == &used) give_up(worker, found->second, why);
  }

  // The addresses of those that do not answer, or have yet to be connected.
  std::map<std::string, std::string> unconnected() {
    follow_view();
    const std::lock_guard lock(mutex);
    std::map<std::string, std::string> addresses;
    for (const auto& [worker, link] : links) {
      if ((!link.answers || !link.channel) && !link.gone) addresses[worker] = link.address;
    }
    return addresses;
  }

  void welcome(const std::string& worker, const std::string& address, std::shared_ptr<const Channel> fresh) {
    const std::lock_guard lock(mutex);
    const auto found = links.find(worker);
    if (found == links.end() || found->second.address != address) return;
    Link& link = found->second;
    if (link.answers && link.channel) return;
    link.channel = std::move(fresh);
    if (!std::exchange(link.answers, true)) spdlog::info("worker {} answers again", worker);
  }

  // On new channels, which look up names and read tokens and authorities again.
  void probe(const std::stop_token& stop) {
    const auto addresses = unconnected();
    if (addresses.empty()) return;
    Channels fresh;
    const auto open = [&](const std::string& worker) {
      try {
        fresh[worker] = open_channel(addresses.at(worker), security);
      } catch (const Error& error) {
        spdlog::debug("worker {} cannot be called: {}", worker, printable(error.what()));
      }
      return fresh[worker];
    };
    const auto calls = grpc_calls({open, [](const auto&...) {}});
    auto waiting = addresses.begin();
    for (int open_calls = 0; (open_calls > 0 || waiting != addresses.end()) && !stop.stop_requested();) {
      for (; open_calls < probes_at_once && waiting != addresses.end(); ++waiting, ++open_calls) {
        calls->start(waiting->first, "GetSystem", v1::GetSystemRequest(), probe_limit);
      }
      const auto end = calls->next(Seconds(0.1));
      if (!end || end->kind != Calls::Arrival::Kind::end) continue;
      --open_calls;
      if (!end->failure) welcome(end->worker, addresses.at(end->worker), fresh.at(end->worker));
    }
  }

  const FleetView& view;
  const WorkerSecurity security;
  std::mutex mutex;  // guards the links, and is taken before the view's
  std::map<std::string, Link> links;
  std::jthread prober;
};

WorkerLinks::WorkerLinks(const FleetView& view, WorkerSecurity security)
    : impl_(std::make_unique<Impl>(view, std::move(security))) {
  open_channel(std::string(default_grpc_address), impl_->security);  // reads the files, and connects nowhere
  impl_->prober = std::jthread([impl = impl_.get()](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      impl->probe(stop);
      kube::sleep_for(probe_interval, stop);
    }
  });
}

WorkerLinks::~WorkerLinks() = default;

Workers::Roster WorkerLinks::roster() {
  return impl_->follow_view();
}

std::unique_ptr<Calls> WorkerLinks::calls() {
  return grpc_calls(
      {std::bind_front(&Impl::channel, impl_.get()), std::bind_front(&Impl::broke, impl_.get())});
}

}  // namespace ocelli::fleet
