#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <stop_token>
#include <string>

namespace ocelli::kube {

using Json = nlohmann::json;

// Where the API server is, and who we are to it.
struct Cluster {
  std::string server;  // https://HOST:PORT
  std::filesystem::path authority;
  std::filesystem::path token;  // read again as it rotates
  std::string name_space;

  // As a pod finds it: KUBERNETES_SERVICE_HOST and _PORT, and ca.crt, token and namespace in `account`.
  // Throws `failed_precondition`, naming what is missing.
  static Cluster of_pod(const std::filesystem::path& account);
};

inline constexpr const char* pod_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";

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

// Calls the API server. A 429 is retried as Retry-After says, and a 401 once with the token read again. Other
// failures are Errors with the server's message: `not_found`, `already_exists`, `conflict` (also for 410
// Gone), `invalid_argument`, `permission_denied`, and `unavailable` for no answer or a 5xx. No call but
// watch() takes over a few seconds. Any thread may call it.
class Client {
 public:
  explicit Client(Cluster cluster);
  ~Client();

  const Cluster& cluster() const { return cluster_; }

  Json get(Kind kind, const std::string& name);
  Json create(Kind kind, const Json& object, Write write = {});
  Json replace(Kind kind, const Json& object, Write write = {});
  // A JSON merge patch. With a metadata.resourceVersion in it, that must be the current one.
  Json patch(Kind kind, const std::string& name, const Json& patch, Write write = {});
  // A version, unless empty, must be the current one.
  void remove(Kind kind, const std::string& name, const std::string& version = {}, Write write = {});

  // Page by page, from one consistent state. Returns that state's version, from which to watch.
  std::string list(Kind kind, const Selector& selector, const std::function<void(Json)>& item);

  enum class Change { added, modified, deleted, bookmark };
  // Returns when the server ends the watch or `stop` is requested. Throws `conflict` if `version` is too old.
  void watch(Kind kind, const Selector& selector, const std::string& version, const std::stop_token& stop,
             const std::function<void(Change, Json)>& event);

 private:
  struct Impl;
  Cluster cluster_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli::kube
