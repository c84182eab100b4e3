#include "service/model/error_status.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "google/rpc/error_details.pb.h"
#include "pipeline/resources/no_room.h"
#include "service/model/text.h"
#include "vision/settings.h"

namespace ocelli {
namespace {

struct Mapping {
  ErrorCode error;
  CanonicalCode code;
  std::string_view reason = code.name;
};

constexpr CanonicalCode invalid_argument{3, "INVALID_ARGUMENT", 400};
constexpr CanonicalCode failed_precondition{9, "FAILED_PRECONDITION", 400};
constexpr CanonicalCode unavailable{14, "UNAVAILABLE", 503};

constexpr std::array<Mapping, 13> mappings = {{
    {ErrorCode::invalid_argument, invalid_argument},
    {ErrorCode::not_found, {5, "NOT_FOUND", 404}},
    {ErrorCode::already_exists, {6, "ALREADY_EXISTS", 409}},
    {ErrorCode::conflict, {10, "ABORTED", 409}, "ETAG_MISMATCH"},
    {ErrorCode::unauthenticated, {16, "UNAUTHENTICATED", 401}},
    {ErrorCode::permission_denied, {7, "PERMISSION_DENIED", 403}},
    {ErrorCode::failed_precondition, failed_precondition},
    {ErrorCode::resource_exhausted, {8, "RESOURCE_EXHAUSTED", 429}},
    {ErrorCode::unsupported, failed_precondition, "UNSUPPORTED"},
    {ErrorCode::damaged, invalid_argument, "DAMAGED"},
    {ErrorCode::unavailable, unavailable},
    {ErrorCode::device_failed, unavailable, "DEVICE_FAILED"},
    {ErrorCode::internal, {13, "INTERNAL", 500}},
}};
static_assert(mappings.size() == static_cast<std::size_t>(ErrorCode::internal) + 1);

const Mapping& mapping_of(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  const auto code = error != nullptr ? error->code() : ErrorCode::internal;
  return *std::find_if(mappings.begin(), mappings.end(), [&](const auto& m) { return m.error == code; });
}

}  // namespace

CanonicalCode canonical_code(const std::exception& failure) {
  return mapping_of(failure).code;
}

google::rpc::Status to_rpc_status(const std::exception& failure) {
  // A status travels in a header, twice, and clients refuse headers past 8 KiB.
  constexpr std::size_t max_message_bytes = 1024;
  const auto& mapping = mapping_of(failure);

  google::rpc::ErrorInfo info;
  info.set_reason(std::string(mapping.reason));
  info.set_domain("ocelli");
  if (const auto* setting = dynamic_cast<const InvalidSetting*>(&failure)) {
    (*info.mutable_metadata())["field"] = printable(setting->path().substr(0, max_message_bytes));
  }
  if (const auto* refusal = dynamic_cast<const NoRoom*>(&failure)) {
    const Shortfall& shortfall = refusal->shortfall();
    auto& metadata = *info.mutable_metadata();
    metadata["device"] = refusal->device();
    metadata["resource"] = to_string(shortfall.resource);
    metadata["unit"] = unit_of(shortfall.resource);
    metadata["need"] = fmt::format("{}", shortfall.need);
    metadata["remaining"] = fmt::format("{}", shortfall.remaining);
  }
  google::rpc::Status status;
  status.set_code(mapping.code.number);
  status.set_message(printable(std::string_view(failure.what()).substr(0, max_message_bytes)));
  status.add_details()->PackFrom(info);
  return status;
}

std::optional<ErrorCode> error_code_of(const google::rpc::Status& status) {
  google::rpc::ErrorInfo info;
  if (status.details().empty() || !status.details(0).UnpackTo(&info)) return std::nullopt;
  const auto* mapping = std::find_if(mappings.begin(), mappings.end(),
                                     [&](const auto& m) { return m.reason == info.reason(); });
  return mapping != mappings.end() ? mapping->error : ErrorCode::internal;
}

}  // namespace ocelli
