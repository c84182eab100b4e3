pkg_check_modules(strings REQUIRED IMPORTED_TARGET absl_strings)
pkg_check_modules(protobuf_library REQUIRED IMPORTED_TARGET GLOBAL protobuf)
# Only ONNX's messages, without its checker and its operators' schemas.
find_library(ONNX_PROTO_LIBRARY onnx_proto REQUIRED)
add_library(onnx_messages INTERFACE)
target_compile_definitions(onnx_messages INTERFACE ONNX_ML ONNX_NAMESPACE=onnx)
target_link_libraries(onnx_messages INTERFACE ${ONNX_PROTO_LIBRARY} PkgConfig::protobuf_library)

ocelli_layer(vision)
ocelli_use_headers(ocelli_vision standard_headers)
target_link_libraries(ocelli_vision PUBLIC fmt::fmt Threads::Threads PRIVATE PkgConfig::strings onnx_messages)
