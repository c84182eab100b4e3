#include <fmt/core.h>
#include <httplib.h>

#include "service/cli/commands.h"
#include "service/model/text.h"
#include "service/tools/output.h"
#include "vision/error.h"

namespace ocelli::cli {

void check_health(const HealthFlags& flags) {
  constexpr std::chrono::seconds patience(5);
  const auto address = Address::parse(flags.http, "--http");
  httplib::ClientImpl client(address.host, address.port);
  client.set_connection_timeout(patience);
  client.set_read_timeout(patience);
  const auto reply = client.Get(flags.ready ? "/readyz" : "/healthz");
  if (!reply) {
    throw Error(
        ErrorCode::unavailable,
        fmt::format("no answer from {}; is 'ocelli serve' running with that --http address?", flags.http));
  }
  const auto answer = reply->body.substr(0, reply->body.find('\n'));
  if (reply->status != 200 || answer != "ok") {
    throw Error(ErrorCode::unavailable,
                fmt::format("{} answers {}: {}", flags.http, reply->status, quote(answer)));
  }
  print("ok\n");
}

}  // namespace ocelli::cli
