#include "service/cli/listener.h"

#include <spdlog/spdlog.h>

#include "ocelli/v1/report.pb.h"
#include "service/cli/output.h"
#include "service/model/fields.h"
#include "service/model/json.h"
#include "service/model/text.h"
#include "service/transport/http/own_url.h"

namespace ocelli::cli {

void add_listener_flags(const Command& command, ListenerFlags& flags) {
  command.address("--grpc", flags.grpc, "For the API [" + std::string(default_grpc_address) + "]");
  command.address("--http", flags.http,
                  "For the console, JSON, metrics and probes [" + std::string(default_http_address) + "]");
  command.text("--tls-cert", flags.tls_cert, "FILE", "The service's certificate, for both ports");
  command.text("--tls-key", flags.tls_key, "FILE", "The key of that certificate");
  command.text("--tls-client-ca", flags.tls_client_ca, "FILE", "Who issues client certificates");
  command.text("--users-file", flags.users_file, "FILE",
               "Who may call, as lines of NAME viewer|admin [TOKEN] [label:KEY=VALUE]...");
  command.list("--allow-host", flags.allowed_hosts, "NAME", "A further name under which HTTP is reached")
      .with_commas();
  command.text("--public-url", flags.public_url, "URL",
               "Where phones and receivers reach the HTTP port [its own address]");
  command.text("--link-key-file", flags.link_key_file, "FILE",
               "Holds the key of links to evidence, and is made if missing. A fleet shares one");
  command.toggle("--insecure", flags.insecure, "Allow addresses other than loopback without TLS or users");
  command
      .list("--allow-network", flags.allowed_networks, "CIDR", "Where cameras and webhooks may be [anywhere]")
      .with_commas();
  command.choice("--log-level", flags.log_level, {"debug", "info", "warning", "error"},
                 "The least that is logged [info]");
}

v1::Config listener_config(const ListenerFlags& flags) {
  v1::Config config;
  if (!flags.grpc.empty()) config.set_grpc(flags.grpc);
  if (!flags.http.empty()) config.set_http(flags.http);
  for (const auto& network : flags.allowed_networks) config.add_allowed_networks(printable(network));
  if (!flags.log_level.empty()) set_enum(config, "log_level", flags.log_level);
  if (!flags.tls_cert.empty()) config.mutable_tls()->set_cert_file(flags.tls_cert);
  if (!flags.tls_key.empty()) config.mutable_tls()->set_key_file(flags.tls_key);
  if (!flags.tls_client_ca.empty()) config.mutable_tls()->set_client_ca_file(flags.tls_client_ca);
  if (!flags.users_file.empty()) config.set_users_file(flags.users_file);
  for (const auto& host : flags.allowed_hosts) config.add_allowed_hosts(host);
  if (!flags.public_url.empty()) config.set_public_url(printable(flags.public_url));
  if (!flags.link_key_file.empty()) config.mutable_links()->set_key_file(flags.link_key_file);
  if (flags.insecure) config.set_insecure(true);
  return config;
}

void set_log_level(const ServeOptions& options) {
  spdlog::set_level(spdlog::level::from_str(lower_case(v1::Config::LogLevel_Name(options.log_level))));
}

Listener::Listener(const ServeOptions& options, Api& api, const Access& access, LinkSigner& links,
                   HttpPages pages)
    : access_(options.access),
      routes_(api, access, links, std::move(pages)),
      http_(options.http, routes_),
      grpc_(options.grpc, api, access) {
  links.listens_at(own_url(http_.address(), access_, access.tls().get()));
}

void Listener::announce(const std::string& device, const Output& output) const {
  const Address& grpc = grpc_.address();
  const Address& http = http_.address();
  const bool tls = !access_.certificate.empty();
  spdlog::info("ready: gRPC on {0}, the console on {1}://{2}/, metrics on {1}://{2}/metrics", grpc.text(),
               tls ? "https" : "http", http.text());
  if (!grpc.loopback() || !http.loopback()) {
    if (access_.users.empty() && access_.open)
      spdlog::warn("listening beyond loopback with no authentication");
    if (!tls) spdlog::warn("listening beyond loopback with no encryption");
  }
  if (!output.json) return;
  v1::ServiceReport report;
  report.set_grpc(grpc.text());
  report.set_http(http.text());
  report.set_device(device);
  print(to_json(report, JsonLayout::one_line));
}

}  // namespace ocelli::cli
