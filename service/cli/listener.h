#pragma once

#include "service/cli/command.h"
#include "service/config/serve_options.h"
#include "service/outputs/links/link_signer.h"
#include "service/transport/grpc/grpc_server.h"
#include "service/transport/http/routes.h"

namespace ocelli::cli {

// What `serve` and `controller` have in common. An empty string was not given.
struct ListenerFlags {
  std::string grpc;
  std::string http;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string users_file;
  std::vector<std::string> allowed_hosts;
  std::string public_url;
  std::string link_key_file;
  bool insecure = false;
  std::vector<std::string> allowed_networks;
  std::string log_level;
};

void add_listener_flags(const Command& command, ListenerFlags& flags);
// The settings that the flags give.
v1::Config listener_config(const ListenerFlags& flags);

void set_log_level(const ServeOptions& options);

// Serves an Api on both ports, with the console, for as long as it lives. It tells `links` where it listens.
// Any thread may call it.
class Listener {
 public:
  Listener(const ServeOptions& options, Api& api, const Access& access, LinkSigner& links, HttpPages pages);

  // With the port that it got.
  const Address& grpc_address() const { return grpc_.address(); }
  // Logs the addresses, and prints them if JSON was asked for. `device` is a name, or empty.
  void announce(const std::string& device, const Output& output) const;
  void stop_being_healthy() { grpc_.stop_being_healthy(); }

 private:
  AccessOptions access_;
  HttpRoutes routes_;
  HttpServer http_;
  GrpcServer grpc_;
};

}  // namespace ocelli::cli
