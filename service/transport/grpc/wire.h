#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <string>

#include "service/api/methods.h"

// What gRPC's server and client share. Both treat messages as bytes, and so need no generated stubs.
namespace ocelli {

inline std::string path_of(const Method& method) {
  return "/" + method.service()->full_name() + "/" + method.name();
}

inline grpc::ByteBuffer to_bytes(const Message& message) {
  const grpc::Slice slice(message.SerializeAsString());
  return {&slice, 1};
}

inline std::string to_string(const grpc::ByteBuffer& bytes) {
  grpc::Slice slice;
  return bytes.DumpToSingleSlice(&slice).ok() ? std::string(slice.begin(), slice.end()) : std::string();
}

}  // namespace ocelli
