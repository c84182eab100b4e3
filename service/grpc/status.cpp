#include "service/grpc/status.h"

#include <grpc/support/log.h>
#include <spdlog/spdlog.h>

#include <array>

#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"
#include "pipeline/placement/no_room.h"
#include "service/messages/text.h"
#include "vision/settings.h"

namespace ocelli {
namespace {

struct Mapping {
  ErrorCode error;
  grpc::StatusCode status;
  std::string_view reason;
};

constexpr std::array<Mapping, 13> mappings = {{
    {ErrorCode::invalid_argument, grpc::INVALID_ARGUMENT, "INVALID_ARGUMENT"},
    {ErrorCode::not_found, grpc::NOT_FOUND, "NOT_FOUND"},
    {ErrorCode::already_exists, grpc::ALREADY_EXISTS, "ALREADY_EXISTS"},
    {ErrorCode::conflict, grpc::ABORTED, "ETAG_MISMATCH"},
    {ErrorCode::unauthenticated, grpc::UNAUTHENTICATED, "UNAUTHENTICATED"},
    {ErrorCode::permission_denied, grpc::PERMISSION_DENIED, "PERMISSION_DENIED"},
    {ErrorCode::failed_precondition, grpc::FAILED_PRECONDITION, "FAILED_PRECONDITION"},
    {ErrorCode::resource_exhausted, grpc::RESOURCE_EXHAUSTED, "RESOURCE_EXHAUSTED"},
    {ErrorCode::unsupported, grpc::FAILED_PRECONDITION, "UNSUPPORTED"},
    {ErrorCode::damaged, grpc::INVALID_ARGUMENT, "DAMAGED"},
    {ErrorCode::unavailable, grpc::UNAVAILABLE, "UNAVAILABLE"},
    {ErrorCode::device_failed, grpc::UNAVAILABLE, "DEVICE_FAILED"},
    {ErrorCode::internal, grpc::INTERNAL, "INTERNAL"},
}};
static_assert(mappings.size() == static_cast<std::size_t>(ErrorCode::internal) + 1);

}  // namespace

grpc::Status to_status(const Error& error) {
  // A status travels in a header, twice, and clients refuse headers past 8 KiB.
  constexpr std::size_t max_message_bytes = 1024;
  const auto message = printable(std::string_view(error.what()).substr(0, max_message_bytes));
  const auto& mapping =
      *std::find_if(mappings.begin(), mappings.end(), [&](const auto& m) { return m.error == error.code(); });

  google::rpc::ErrorInfo info;
  info.set_reason(std::string(mapping.reason));
  info.set_domain("ocelli");
  if (const auto* setting = dynamic_cast<const InvalidSetting*>(&error)) {
    (*info.mutable_metadata())["field"] = setting->path();
  }
  if (const auto* refusal = dynamic_cast<const NoRoom*>(&error)) {
    const Shortfall& shortfall = refusal->shortfall();
    auto& metadata = *info.mutable_metadata();
    metadata["device"] = refusal->device();
    metadata["resource"] = to_string(shortfall.resource);
    metadata["unit"] = unit_of(shortfall.resource);
    metadata["need"] = fmt::format("{}", shortfall.need);
    metadata["remaining"] = fmt::format("{}", shortfall.remaining);
  }
  google::rpc::Status details;
  details.set_code(mapping.status);
  details.set_message(message);
  details.add_details()->PackFrom(info);
  return {mapping.status, message, details.SerializeAsString()};
}

Error to_error(const grpc::Status& status, const std::string& server) {
  google::rpc::Status details;
  google::rpc::ErrorInfo info;
  if (details.ParseFromString(status.error_details()) && !details.details().empty() &&
      details.details(0).UnpackTo(&info)) {
    const auto* mapping = std::find_if(mappings.begin(), mappings.end(),
                                       [&](const auto& m) { return m.reason == info.reason(); });
    return {mapping != mappings.end() ? mapping->error : ErrorCode::internal, status.error_message()};
  }
  switch (status.error_code()) {
    case grpc::UNAVAILABLE:
      return {
          ErrorCode::unavailable,
          fmt::format("cannot reach the service at {}; is 'ocelli serve' running with that --grpc address?",
                      server)};
    case grpc::DEADLINE_EXCEEDED:
      return {ErrorCode::unavailable, fmt::format("the service at {} did not answer in time", server)};
    case grpc::UNIMPLEMENTED:
      return {ErrorCode::unsupported, fmt::format("the server at {} does not have this call", server)};
    default:
      return {ErrorCode::internal, fmt::format("the call to {} failed: {}", server, status.error_message())};
  }
}

void quieten_grpc() {
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });
}

}  // namespace ocelli
