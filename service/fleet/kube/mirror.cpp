#include "service/fleet/kube/mirror.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "service/fleet/kube/json_fields.h"

namespace ocelli::kube {
namespace {

constexpr Seconds first_retry{0.25};
// Short, since whoever follows Leases or assignments is blind until the next attempt.
constexpr Seconds last_retry{4};
constexpr Seconds longest_retry_after{60};
// A watch that ends sooner than this is not opened again at once.
constexpr Seconds brief_watch{1};

// What a mirror's thread runs, and all that it keeps.
struct Follower {
  Client& client;
  const Kind kind;
  const Selector selector;
  const MirrorListener listener;
  std::map<std::string, std::string> versions;  // of what the listener has, by name
  std::optional<std::string> reported;
  Instant reported_at;

  // One object that the listener cannot take must not hide the others.
  void tell(const auto& callback, const auto&... arguments) const {
    try {
      if (callback) callback(arguments...);
    } catch (const std::exception& error) {
      spdlog::warn("a change to {} was not taken in: {}", kind.plural, error.what());
    }
  }

  void report(const std::string& problem) {
    if (reported == problem) return;
    reported = problem;
    reported_at = since_boot();
    tell(listener.state, problem);
  }

  void put(const Json& object) {
    const std::string name = name_of(object);
    const std::string version = version_of(object);
    if (std::exchange(versions[name], version) != version) tell(listener.put, name, object);
  }

  void erase(const std::string& name) {
    if (versions.erase(name) > 0) tell(listener.erase, name);
  }

  std::string list(const std::stop_token& stop) {
    std::set<std::string> gone;
    for (const auto& known : versions) gone.insert(gone.end(), known.first);
    const auto take = [&](const Json& object) {
      gone.erase(name_of(object));
      put(object);
    };
    std::string version = client.list(kind, selector, take, stop);
    for (const auto& name : gone) erase(name);
    return version;
  }

  void watch(std::string version, const std::stop_token& stop) {
    const auto take = [&](Client::Change change, const Json& object) {
      version = version_of(object);
      if (change == Client::Change::deleted) {
        erase(name_of(object));
      } else if (change != Client::Change::bookmark) {
        put(object);
      }
    };
    while (!stop.stop_requested()) {
      const Instant start = since_boot();
      client.watch(kind, selector, std::string(version), stop, take, [this] { report(""); });
      if (since_boot() - start < brief_watch) sleep_for(jittered(brief_watch), stop);
    }
  }

  // Every break ends in a new list: a resumed watch would not say when it had caught up.
  void operator()(const std::stop_token& stop) {
    for (Seconds retry = first_retry; !stop.stop_requested(); retry = std::min(2 * retry, last_retry)) {
      Seconds asked{0};
      std::string problem;
      try {
        watch(list(stop), stop);
      } catch (const Throttled& error) {
        asked = std::min(error.wait(), longest_retry_after);
        problem = error.what();
      } catch (const std::exception& error) {
        problem = error.what();
      }
      if (stop.stop_requested()) return;
      if (reported == "" && since_boot() - reported_at > last_retry) retry = first_retry;
      report(problem);
      sleep_for(asked + jittered(retry), stop);
    }
  }
};

}  // namespace

Mirror::Mirror(Client& client, Kind kind, Selector selector, MirrorListener listener)
    : thread_(Follower{client, kind, std::move(selector), std::move(listener)}) {}

}  // namespace ocelli::kube
