#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "service/fleet/kube/client.h"

namespace ocelli::kube {
namespace {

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

}  // namespace

Cluster Cluster::of_pod(const std::filesystem::path& account) {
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

}  // namespace ocelli::kube
