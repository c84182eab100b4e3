#pragma once

#include <memory>
#include <string>

#include "service/cli/command.h"
#include "service/cli/output.h"
#include "service/model/json.h"
#include "service/transport/grpc/grpc_client.h"

namespace ocelli::cli {

inline std::unique_ptr<Api> connect(const Client& client) {
  return ocelli::connect(Address::parse(client.server, "--server"), client.security);
}

// Prints the reply as JSON if that was asked for, and `text` otherwise.
inline void show(const Output& output, const google::protobuf::Message& reply, const std::string& text) {
  print(output.json ? to_json(reply, JsonLayout::indented) : text);
}

}  // namespace ocelli::cli
