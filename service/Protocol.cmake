# The code generated from proto/. Calls are served and made from their descriptors, so it has no gRPC stubs.
find_program(PROTOC_PROGRAM protoc REQUIRED)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET GLOBAL protobuf)
pkg_check_modules(grpc REQUIRED IMPORTED_TARGET GLOBAL grpc++)

set(proto_root ${PROJECT_SOURCE_DIR}/proto)
set(generated_root ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_root})
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${proto_root} ${proto_root}/*.proto)
list(TRANSFORM protos PREPEND ${proto_root}/ OUTPUT_VARIABLE proto_paths)

set(generated "")
foreach(proto ${protos})
  string(REGEX REPLACE "\\.proto$" "" stem ${proto})
  list(APPEND generated ${stem}.pb.cc ${stem}.pb.h)
endforeach()
list(TRANSFORM generated PREPEND ${generated_root}/)

add_custom_command(
  OUTPUT ${generated}
  COMMAND ${PROTOC_PROGRAM} -I ${proto_root} --cpp_out ${generated_root} ${protos}
  DEPENDS ${proto_paths}
  COMMENT "Generating code from proto/")

add_custom_target(ocelli_generated DEPENDS ${generated})

add_library(ocelli_proto STATIC ${generated})
add_dependencies(ocelli_proto ocelli_generated)
target_compile_options(ocelli_proto PRIVATE -O0)
target_precompile_headers(ocelli_proto PRIVATE <google/protobuf/descriptor.pb.h> <google/protobuf/map_field_inl.h>
  <google/protobuf/reflection_ops.h> <google/protobuf/wire_format.h>)
target_include_directories(ocelli_proto SYSTEM PUBLIC ${generated_root})
target_link_libraries(ocelli_proto PUBLIC PkgConfig::protobuf PkgConfig::grpc)

# Reflection needs the descriptors of services, which no code refers to.
add_library(ocelli_messages INTERFACE)
target_link_libraries(ocelli_messages INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,ocelli_proto>)
# Those that nearly every file of the service reads.
set(message_headers <google/protobuf/util/time_util.h>
  <ocelli/v1/camera.pb.h> <ocelli/v1/config.pb.h> <ocelli/v1/device.pb.h> <ocelli/v1/event.pb.h> CACHE INTERNAL "")
