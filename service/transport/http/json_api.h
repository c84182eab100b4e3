#pragma once

#include <exception>
#include <functional>
#include <string>
#include <string_view>

#include "service/model/caller.h"

// The API's calls in Protobuf's JSON form.
namespace ocelli {

class Gate;
struct Method;

// The HTTP side of one call.
struct JsonExchange {
  std::function<std::string()> read_body;
  // For a stream, before its first line.
  std::function<void()> begin_stream;
  // The reply, or one line of a stream. False if the client is gone.
  std::function<bool(const std::string& json)> send;
  std::function<bool()> gone;
};

// Throws, unless a stream has begun: then the failure is its last line.
void call_with_json(const Gate& gate, const Method& method, const Credentials& credentials,
                    const JsonExchange& exchange);

// {"error": {...}} as in Google's AIP-193, on one line.
std::string error_json(const std::exception& failure, int http_status);

}  // namespace ocelli
