#include "service/fleet/kube/client.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <utility>
#include <vector>

#include "service/fleet/kube/connection.h"
#include "service/fleet/kube/replies.h"
#include "service/model/text.h"

namespace ocelli::kube {
namespace {

constexpr int page_size = 500;
constexpr std::size_t max_idle_connections = 16;
constexpr Seconds usual_retry_after{1};

std::string variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (value == nullptr || *value == '\0') {
    throw Error(ErrorCode::failed_precondition,
                fmt::format("{} is not set; this must run in a Kubernetes pod", name));
  }
  return value;
}

std::string first_word(const std::filesystem::path& path) {
  std::string word;
  if (!(std::ifstream(path) >> word)) {
    throw Error(ErrorCode::failed_precondition,
                fmt::format("{} is empty or cannot be read; the pod needs its service account mounted",
                            path.string()));
  }
  return word;
}

// The server unescapes a path before it routes it, so escaping alone would not keep these in their place.
std::string segment(const std::string& name) {
  if (name.empty() || name == "." || name == ".." || name.find_first_of("/%") != std::string::npos) {
    throw Error(ErrorCode::invalid_argument, quote(name) + " cannot be the name of a Kubernetes object");
  }
  return '/' + escaped(name);
}

std::string collection(const Cluster& cluster, Kind kind) {
  return fmt::format("{}{}{}/{}", cluster.server, kind.api,
                     kind.namespaced ? "/namespaces" + segment(cluster.name_space) : "", kind.plural);
}

std::string suffix(Write write) {
  return std::string(write.status ? "/status" : "") + (write.dry_run ? "?dryRun=All" : "");
}

std::string parameter(const char* name, const std::string& value) {
  return value.empty() ? "" : fmt::format("&{}={}", name, escaped(value));
}

std::string parameters(const Selector& selector) {
  return parameter("labelSelector", selector.labels) + parameter("fieldSelector", selector.fields);
}

}  // namespace

Cluster Cluster::of_pod(std::filesystem::path account) {
  if (account.empty()) account = "/var/run/secrets/kubernetes.io/serviceaccount";
  std::string host = variable("KUBERNETES_SERVICE_HOST");
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  Cluster cluster{.server = fmt::format("https://{}:{}", host, variable("KUBERNETES_SERVICE_PORT")),
                  .authority = account / "ca.crt",
                  .token = account / "token"};
  first_word(cluster.authority);
  first_word(cluster.token);
  cluster.name_space = first_word(account / "namespace");
  return cluster;
}

struct Client::Impl {
  const Cluster& cluster;
  const Patience patience;
  std::mutex mutex;  // for the rest; never held during a call
  std::vector<std::unique_ptr<Connection>> idle;
  std::string last_token;

  // Read for every request, which costs far less than the request. The last one serves while the file is
  // being replaced.
  std::string token() {
    std::string word;
    std::ifstream(cluster.token) >> word;
    const std::lock_guard lock(mutex);
    if (!word.empty()) last_token = word;
    if (last_token.empty())
      throw Error(ErrorCode::failed_precondition, cluster.token.string() + " is empty or cannot be read");
    return last_token;
  }

  Reply exchange(const Request& request, Seconds limit, const std::stop_token& stop, const Flow* flow) {
    std::unique_ptr<Connection> connection;
    if (const std::lock_guard lock(mutex); !idle.empty()) {
      connection = std::move(idle.back());
      idle.pop_back();
    }
    if (!connection) connection = std::make_unique<Connection>(cluster.authority);
    try {
      Reply reply = connection->exchange(request, token(), limit, stop, flow);
      const std::lock_guard lock(mutex);
      if (idle.size() < max_idle_connections) idle.push_back(std::move(connection));
      return reply;
    } catch (const Error& error) {
      // The others lead to the same server, and each would take a timeout to show that it is dead.
      const std::lock_guard lock(mutex);
      if (error.code() == ErrorCode::unavailable) idle.clear();
      throw;
    }
  }

  // A watch has its `span` on top of the time in which it must be accepted.
  std::string call(const Request& request, Seconds limit, const std::stop_token& stop = {},
                   const Flow* flow = nullptr, Seconds span = {}) {
    const Instant start = since_boot();
    const auto left = [&] { return limit - (since_boot() - start); };
    for (bool refused = false;;) {
      Reply reply = exchange(request, left() + span, stop, flow);
      if (reply.status / 100 == 2) return std::move(reply.body);
      if (reply.status == 429) {
        const Seconds wait = std::max(reply.retry_after, usual_retry_after);
        if (wait * 1.5 > left() || !sleep_for(wait, stop)) throw Throttled(wait);
      } else if (reply.status != 401 || std::exchange(refused, true)) {
        throw failure_of(reply.status, reply.body);
      }
    }
  }

  Json object(const Request& request) { return parse_object(call(request, patience.call)); }

  // A watch is served from a cache, and stays quiet when etcd is lost. This list reads one key, needs no
  // further right, and is answered only with etcd's help.
  void require_alive(Kind kind, const std::stop_token& stop) {
    const auto url = collection(cluster, kind) + "?limit=1" + parameters({.fields = "metadata.name=none"});
    const Reply reply = exchange({.url = url}, patience.call, stop, nullptr);
    if (reply.status >= 500) throw failure_of(reply.status, reply.body);
  }
};

Client::Client(Cluster cluster, Patience patience)
    : cluster_(std::move(cluster)), impl_(new Impl{cluster_, std::move(patience)}) {}

Client::~Client() = default;

Json Client::get(Kind kind, const std::string& name) {
  return impl_->object({.url = collection(cluster_, kind) + segment(name)});
}

Json Client::find(Kind kind, const std::string& name) {
  try {
    return get(kind, name);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) throw;
    return nullptr;
  }
}

Json Client::create(Kind kind, const Json& object, Write write) {
  return impl_->object({"POST", collection(cluster_, kind) + suffix(write), serialized(object)});
}

Json Client::replace(Kind kind, const Json& object, Write write) {
  return impl_->object(
      {"PUT", collection(cluster_, kind) + segment(name_of(object)) + suffix(write), serialized(object)});
}

Json Client::patch(Kind kind, const std::string& name, const Json& patch, Write write) {
  return impl_->object({"PATCH", collection(cluster_, kind) + segment(name) + suffix(write),
                        serialized(patch), "application/merge-patch+json"});
}

void Client::remove(Kind kind, const std::string& name, const std::string& version, Write write) {
  // With a body, the server ignores the options in the query.
  Json options = {{"kind", "DeleteOptions"}, {"apiVersion", "v1"}};
  if (!version.empty()) options["preconditions"]["resourceVersion"] = version;
  if (write.dry_run) options["dryRun"].push_back("All");
  impl_->object({"DELETE", collection(cluster_, kind) + segment(name), serialized(options)});
}

std::string Client::list(Kind kind, const Selector& selector, const std::function<void(Json)>& item,
                         const std::stop_token& stop) {
  const auto url = fmt::format("{}?limit={}{}", collection(cluster_, kind), page_size, parameters(selector));
  for (std::string next;;) {
    Json page =
        parse_object(impl_->call({.url = url + parameter("continue", next)}, impl_->patience.page, stop));
    Json& items = page["items"];
    // Or whatever else answered would pass for a list in which all has been deleted.
    if (version_of(page).empty() || !(items.is_array() || items.is_null()))
      throw Error(ErrorCode::unavailable, "Kubernetes sent what is not a list");
    for (Json& each : items) item(std::move(each));
    next = text_in(page, "metadata", "continue");
    if (next.empty()) return version_of(page);
  }
}

void Client::watch(Kind kind, const Selector& selector, const std::string& version,
                   const std::stop_token& stop, const std::function<void(Change, Json)>& event,
                   const std::function<void()>& opened) {
  const Patience& patience = impl_->patience;
  const Seconds span(std::ceil(jittered(patience.watch).count()));
  const auto url =
      fmt::format("{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={}{}{}", collection(cluster_, kind),
                  std::lround(span.count()), parameter("resourceVersion", version), parameters(selector));
  WatchReader reader(event);
  Instant attended = patience.now();
  Instant heard = attended;
  bool accepted = false;
  const auto bytes = [&](std::string_view some) {
    heard = patience.now();
    reader.feed(some);
  };
  const auto tick = [&](bool open) {
    const Instant now = patience.now();
    if (now - std::exchange(attended, now) > patience.gap)
      throw Error(ErrorCode::unavailable, "this process was suspended");
    if (!open) {
      if (now - heard > patience.call)
        throw Error(ErrorCode::unavailable, "Kubernetes did not answer in time");
    } else if (!std::exchange(accepted, true)) {
      if (opened) opened();
    } else if (now - heard > patience.quiet) {
      impl_->require_alive(kind, stop);
      heard = patience.now();
    }
  };
  const Flow flow{bytes, tick};
  try {
    impl_->call({.url = url}, patience.call, stop, &flow, span);
  } catch (const Error&) {
    if (!stop.stop_requested()) throw;
  }
}

}  // namespace ocelli::kube
