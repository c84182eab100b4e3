#include "service/fleet/kube/replies.h"

#include <fmt/core.h>

#include <utility>

#include "service/model/text.h"

namespace ocelli::kube {
namespace {

constexpr std::size_t max_message_bytes = 2000;

ErrorCode code_of(long status, const std::string& reason) {
  switch (status) {
    case 400:
    case 413:
    case 422:
      return ErrorCode::invalid_argument;
    case 401:
    case 403:
      return ErrorCode::permission_denied;
    case 404:
      return ErrorCode::not_found;
    case 409:
      return reason == "AlreadyExists" ? ErrorCode::already_exists : ErrorCode::conflict;
    case 410:
      return ErrorCode::conflict;
    default:
      return ErrorCode::unavailable;
  }
}

Error failure_in(long status, const Json& body) {
  const std::string message = printable(text_in(body, "message").substr(0, max_message_bytes));
  // Only the API server's own word shows that an object is gone, or forbidden.
  const bool own = text_in(body, "kind") == "Status" || status == 410;
  return {own ? code_of(status, text_in(body, "reason")) : ErrorCode::unavailable,
          message.empty() ? fmt::format("Kubernetes answered {}", status) : "Kubernetes: " + message};
}

Client::Change change_of(const std::string& type) {
  if (type == "ADDED") return Client::Change::added;
  if (type == "MODIFIED") return Client::Change::modified;
  if (type == "DELETED") return Client::Change::deleted;
  if (type == "BOOKMARK") return Client::Change::bookmark;
  throw Error(ErrorCode::unavailable, "Kubernetes sent an event of an unknown type");
}

}  // namespace

Json parse_object(std::string_view text) {
  Json object = Json::parse(text, nullptr, false);
  if (!object.is_object()) throw Error(ErrorCode::unavailable, "Kubernetes sent what is not a JSON object");
  return object;
}

Error failure_of(long status, std::string_view body) {
  return failure_in(status, Json::parse(body, nullptr, false));
}

void WatchReader::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto end = bytes.find('\n');
    partial_ += bytes.substr(0, end);
    if (partial_.size() > max_line_bytes) {
      throw Error(ErrorCode::unavailable,
                  fmt::format("Kubernetes sent an event of over {} bytes", max_line_bytes));
    }
    if (end == std::string_view::npos) return;
    bytes.remove_prefix(end + 1);
    if (!partial_.empty()) read(std::exchange(partial_, {}));
  }
}

void WatchReader::read(std::string_view line) const {
  Json event = parse_object(line);
  const std::string type = text_in(event, "type");
  Json& object = event["object"];
  if (type == "ERROR") {
    const auto code = object.find("code");
    throw failure_in(code != object.end() && code->is_number_integer() ? code->get<long>() : 500, object);
  }
  const auto change = change_of(type);
  if (version_of(object).empty() || (change != Client::Change::bookmark && name_of(object).empty())) {
    throw Error(ErrorCode::unavailable, "Kubernetes sent an event without a name or version");
  }
  event_(change, std::move(object));
}

}  // namespace ocelli::kube
