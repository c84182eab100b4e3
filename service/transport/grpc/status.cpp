#include "service/transport/grpc/status.h"

#include <grpc/support/log.h>
#include <spdlog/spdlog.h>

#include "service/model/error_status.h"

namespace ocelli {

grpc::Status to_status(const std::exception& failure) {
  const auto status = to_rpc_status(failure);
  return {static_cast<grpc::StatusCode>(status.code()), status.message(), status.SerializeAsString()};
}

void quieten_grpc() {
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });
}

}  // namespace ocelli
