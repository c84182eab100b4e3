#pragma once

#include <string>

// The settings that say where a receiver is. These throw InvalidSetting, which never quotes a URL.
namespace ocelli {

struct Endpoint {
  std::string host;
  int port = -1;
  bool tls = false;
  bool has_more = false;  // than a host and a port
  std::string path;
};

// Of the setting `url`, whose `scheme` may also have an 's' after it.
Endpoint parse_endpoint(const std::string& url, const std::string& scheme);

// `path` must be empty, or else a PEM file for an endpoint with TLS.
void check_pem_file(const std::string& setting, const std::string& path, const Endpoint& endpoint);

}  // namespace ocelli
