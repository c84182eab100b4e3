#include "service/fleet/api/worker_links.h"

#include <spdlog/spdlog.h>

#include <set>

#include "ocelli/v1/system.pb.h"
#include "service/fleet/fleet_view.h"
#include "service/model/address.h"
#include "service/model/text.h"
#include "service/transport/grpc/channel.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds probe_interval{0.5};
constexpr Seconds probe_limit{3};
// Hundreds of TLS handshakes at once would all take longer than that.
constexpr int probes_at_once = 32;

// What a worker may send on a stream that is not being read. Left to itself, gRPC lets that grow to
// megabytes.
constexpr int stream_window_bytes = 16 << 10;

// Throws if the address or the credentials cannot be used. It connects at the first call.
std::shared_ptr<const Channel> open_channel(const std::string& address, const WorkerSecurity& security) {
  grpc::ChannelArguments arguments;
  if (!security.server_name.empty()) arguments.SetSslTargetNameOverride(security.server_name);
  // Or a new channel would inherit the long wait of one that has failed often.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, stream_window_bytes);
  return std::make_shared<Channel>(Address::parse(address, "its address"), security.client, arguments);
}

}  // namespace

WorkerLinks::WorkerLinks(const FleetView& view, WorkerSecurity security)
    : view_(view), security_(std::move(security)) {
  open_channel(std::string(default_grpc_address), security_);  // reads the files, and connects nowhere
  prober_.emplace("the workers cannot be probed", probe_interval, std::bind_front(&WorkerLinks::probe, this));
}

std::unique_ptr<Calls> WorkerLinks::calls() {
  return grpc_calls(
      {std::bind_front(&WorkerLinks::channel, this), std::bind_front(&WorkerLinks::to_error, this)});
}

Workers::Roster WorkerLinks::roster() {
  const std::lock_guard lock(mutex_);
  const auto seen = view_.workers();
  std::set<std::string_view> taken;
  for (const auto& worker : seen) {
    if (worker.alive) taken.insert(worker.record->address);
  }
  Roster roster;
  for (const SeenWorker& worker : seen) {
    const auto& record = worker.record;
    const bool alive = worker.alive;
    Link& link = links_[record->name];
    if (link.run != record->run || link.address != record->address) link = {record->run, record->address};
    // One that has only lost Kubernetes still has events to give, and passes the next probe.
    if (link.alive && !alive) link.answers = false;
    link.alive = alive;
    link.gone = record->stopped || (!alive && taken.contains(link.address));
    roster[record->name] = {link.run, link.answers && !link.gone, record->stopped};
  }
  std::erase_if(links_, [&](const auto& entry) { return !roster.contains(entry.first); });
  return roster;
}

// With the mutex held.
void WorkerLinks::give_up(const std::string& worker, Link& link, const std::string& why) {
  if (std::exchange(link.answers, false)) {
    spdlog::warn("worker {} at {} does not answer: {}", worker, printable(link.address), printable(why));
  }
}

std::shared_ptr<const Channel> WorkerLinks::channel(const std::string& worker) {
  const std::lock_guard lock(mutex_);
  const auto found = links_.find(worker);
  if (found == links_.end() || found->second.gone) throw no_answer(worker);
  Link& link = found->second;
  try {
    if (!link.channel) link.channel = open_channel(link.address, security_);
  } catch (const Error& error) {
    give_up(worker, link, error.what());
    throw no_answer(worker);
  }
  return link.channel;
}

Error WorkerLinks::to_error(const std::string& worker, const Channel& used, const grpc::Status& status) {
  const bool unknown = status.error_code() == grpc::UNAUTHENTICATED;
  const bool from_worker = !status.error_details().empty();
  if (unknown || !from_worker) {
    const std::lock_guard lock(mutex_);
    const auto found = links_.find(worker);
    if (found != links_.end() && found->second.channel.get() == &used)
      give_up(worker, found->second, status.error_message());
  }
  // Passed on as they are, these two would tell the controller's caller that their own token is bad.
  if (unknown || status.error_code() == grpc::PERMISSION_DENIED) {
    return {ErrorCode::unavailable,
            "worker " + worker + " refuses the controller's token: " + status.error_message()};
  }
  return from_worker ? used.to_error(status) : no_answer(worker);
}

// The addresses of those that do not answer, or have yet to be connected.
std::map<std::string, std::string> WorkerLinks::unconnected() {
  roster();  // which brings the links up to date
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::string> addresses;
  for (const auto& [worker, link] : links_) {
    if ((!link.answers || !link.channel) && !link.gone) addresses[worker] = link.address;
  }
  return addresses;
}

void WorkerLinks::welcome(const std::string& worker, const std::string& address,
                          std::shared_ptr<const Channel> fresh) {
  const std::lock_guard lock(mutex_);
  const auto found = links_.find(worker);
  if (found == links_.end() || found->second.address != address) return;
  Link& link = found->second;
  if (link.answers && link.channel) return;
  link.channel = std::move(fresh);
  if (!std::exchange(link.answers, true)) spdlog::info("worker {} answers again", worker);
}

// On new channels, which look up names and read tokens and authorities again.
void WorkerLinks::probe(const std::stop_token& stop) {
  const auto addresses = unconnected();
  if (addresses.empty()) return;
  std::map<std::string, std::shared_ptr<const Channel>> fresh;
  const auto open = [&](const std::string& worker) {
    return fresh[worker] = open_channel(addresses.at(worker), security_);
  };
  const auto calls = grpc_calls({open, [](const std::string& /*worker*/, const Channel& used,
                                          const grpc::Status& status) { return used.to_error(status); }});
  auto waiting = addresses.begin();
  for (int open_calls = 0; (open_calls > 0 || waiting != addresses.end()) && !stop.stop_requested();) {
    for (; open_calls < probes_at_once && waiting != addresses.end(); ++waiting, ++open_calls) {
      calls->start(waiting->first, v1::GetSystemRequest(), probe_limit);
    }
    const auto end = calls->next(Seconds(0.1));
    if (!end || end->kind != Calls::Arrival::Kind::end) continue;
    --open_calls;
    if (end->failure) {
      spdlog::debug("worker {} cannot be called: {}", end->server, printable(end->failure->what()));
    } else {
      welcome(end->server, addresses.at(end->server), fresh.at(end->server));
    }
  }
}

}  // namespace ocelli::fleet
