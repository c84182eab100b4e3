#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <stop_token>
#include <string>

#include "service/fleet/kube/clock.h"
#include "vision/error.h"

namespace ocelli::kube {

using Json = nlohmann::json;

// Where the API server is, and who we are to it.
struct Cluster {
  std::string server;  // https://HOST:PORT
  std::filesystem::path authority;
  std::filesystem::path token;  // read again as it rotates
  std::string name_space;

  // As a pod finds it: KUBERNETES_SERVICE_HOST and _PORT, and ca.crt, token and namespace in `account`,
  // which if empty is the pod's own. Throws `failed_precondition`, naming what is missing.
  static Cluster of_pod(std::filesystem::path account);
};

// A kind of object, in the cluster's namespace unless it has none.
struct Kind {
  const char* api;  // such as /api/v1
  const char* plural;
  bool namespaced = true;
};

inline constexpr Kind leases{"/apis/coordination.k8s.io/v1", "leases"};
inline constexpr Kind secrets{"/api/v1", "secrets"};
inline constexpr Kind nodes{"/api/v1", "nodes", false};

// In Kubernetes' own syntax. Empty takes all.
struct Selector {
  std::string labels;
  std::string fields;
};

struct Write {
  bool status = false;  // to the status subresource
  bool dry_run = false;
};

// A watch on a server that hangs fails within `quiet` + `call`, which must be well under a Lease's duration.
struct Patience {
  Seconds call{4};    // retries included
  Seconds page{20};   // of a list
  Seconds quiet{3};   // a watch that has heard nothing for this long checks that the server still answers
  Seconds watch{60};  // the server is asked to end a watch within this
  Seconds gap{6};     // a watch that was not attended to for this long has been suspended
  Clock now = since_boot;
};

// A 429 that asks for a longer wait than a call may take.
class Throttled : public Error {
 public:
  explicit Throttled(Seconds wait)
      : Error(ErrorCode::unavailable, "Kubernetes has too many requests"), wait_(wait) {}

  Seconds wait() const { return wait_; }

 private:
  Seconds wait_;
};

// Calls the API server. A 429 is retried as Retry-After says, and a 401 once with the token read again. Other
// failures are Errors with the server's message: `not_found`, `already_exists`, `conflict` (also for 410
// Gone), `invalid_argument`, `permission_denied`, and `unavailable` for no answer or a 5xx. No call but
// list() and watch() takes over a few seconds. Any thread may call it.
class Client {
 public:
  explicit Client(Cluster cluster, Patience patience = {});
  ~Client();

  const Cluster& cluster() const { return cluster_; }

  Json get(Kind kind, const std::string& name);
  // Null if there is none.
  Json find(Kind kind, const std::string& name);
  Json create(Kind kind, const Json& object, Write write = {});
  Json replace(Kind kind, const Json& object, Write write = {});
  // A JSON merge patch. With a metadata.resourceVersion in it, that must be the current one.
  Json patch(Kind kind, const std::string& name, const Json& patch, Write write = {});
  // A version, unless empty, must be the current one.
  void remove(Kind kind, const std::string& name, const std::string& version = {}, Write write = {});

  // Page by page, from one consistent state. Returns that state's version, from which to watch. Throws
  // `conflict` if that state expires between two pages; the list must then be begun again.
  std::string list(Kind kind, const Selector& selector, const std::function<void(Json)>& item,
                   const std::stop_token& stop = {});

  enum class Change { added, modified, deleted, bookmark };
  // Returns when the server ends the watch or `stop` is requested. Throws `conflict` if `version` is too old,
  // and `unavailable` if the server or its store stops answering, or this process was suspended. `opened` is
  // called once the server has accepted it.
  void watch(Kind kind, const Selector& selector, const std::string& version, const std::stop_token& stop,
             const std::function<void(Change, Json)>& event, const std::function<void()>& opened = {});

 private:
  struct Impl;
  Cluster cluster_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli::kube
