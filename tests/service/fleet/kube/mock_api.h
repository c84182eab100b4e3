#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "service/fleet/kube/client.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {

// Stands in for an API server on loopback, for what a real one cannot be made to do. Any thread may call it.
class MockApi {
 public:
  struct Call {
    std::string method;
    std::string target;  // as sent
    std::map<std::string, std::string> query;
    std::string token;
    std::string body;
    int port = 0;  // the caller's

    std::string operator[](const std::string& name) const {
      return query.contains(name) ? query.at(name) : "";
    }
  };
  struct Answer {
    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers;
    std::vector<std::string> chunks;  // in place of `body`
    bool stays_open = false;          // after them
    bool hangs = false;               // before anything is sent
  };

  // `answer` is called for one request at a time.
  explicit MockApi(std::function<Answer(const Call&)> answer);
  // These in turn, and then the last one again.
  explicit MockApi(const std::vector<Answer>& script);
  ~MockApi();

  // A Status, as the API server sends with a failure.
  static Answer failure(int status, const std::string& reason = {});

  kube::Cluster cluster() const;
  void set_token(const std::string& token) const { folder_.write("token", token); }
  std::vector<Call> calls() const;

 private:
  struct Impl;
  TempDir folder_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli::testing
