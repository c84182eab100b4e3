#pragma once

#include <curl/curl.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "vision/time.h"

namespace ocelli::kube {

struct Request {
  const char* method = "GET";
  std::string url;
  std::string body;
  const char* content_type = "application/json";
};

// Takes a successful reply as it comes. What these throw ends the exchange, and reaches its caller.
struct Flow {
  std::function<void(std::string_view)> bytes;
  // At every turn, so at least twice a second, and before what has arrived is read. `open` once the reply
  // has begun.
  std::function<void(bool open)> tick;
};

struct Reply {
  long status = 0;
  std::string body;  // unless it went to a Flow
  Seconds retry_after{0};
};

// For a part of a path, or a value in a query.
std::string escaped(const std::string& text);

// One HTTP connection to the API server, opened when needed and then kept. It uses no proxy, follows no
// redirect, and trusts only `authority`. One thread at a time.
class Connection {
 public:
  explicit Connection(const std::filesystem::path& authority);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Throws `unavailable` unless the whole reply has come within `limit`, and before `stop`.
  Reply exchange(const Request& request, const std::string& token, Seconds limit, const std::stop_token& stop,
                 const Flow* flow);

 private:
  CURLcode perform(const std::stop_token& stop, const Flow* flow);

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{nullptr, &curl_easy_cleanup};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, &curl_multi_cleanup};
  std::string received_;  // libcurl holds its address
};

}  // namespace ocelli::kube
