ocelli_tests_by_folder(service_doubles LABEL service HEADERS service_test_headers
  LINK opencv ocelli_service ocelli_cpu ocelli_test_networks pipeline_doubles)
# Calibration takes seconds, so the tests of one build share its result.
target_compile_definitions(service_doubles PUBLIC
  OCELLI_SOURCE_DIR="${PROJECT_SOURCE_DIR}" OCELLI_CALIBRATION_DIR="${PROJECT_BINARY_DIR}/tests/calibration")
# cpp-httplib's header must be read with the definitions that its library was built with.
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
target_link_libraries(service_doubles PRIVATE PkgConfig::httplib)

# Stubs as users generate them, for a client that owes nothing to ours.
find_program(GRPC_PLUGIN_PROGRAM grpc_cpp_plugin REQUIRED)
set(stubs ${CMAKE_CURRENT_BINARY_DIR}/ocelli/v1/services.grpc.pb)
add_custom_command(OUTPUT ${stubs}.cc ${stubs}.h
  COMMAND ${PROTOC_PROGRAM} -I ${PROJECT_SOURCE_DIR}/proto --grpc_out ${CMAKE_CURRENT_BINARY_DIR}
          --plugin=protoc-gen-grpc=${GRPC_PLUGIN_PROGRAM} ocelli/v1/services.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/proto/ocelli/v1/services.proto)
add_library(ocelli_stubs STATIC ${stubs}.cc)
target_compile_options(ocelli_stubs PRIVATE -O0)
target_include_directories(ocelli_stubs SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ocelli_stubs PUBLIC ocelli_messages)
target_link_libraries(transport_tests PRIVATE ocelli_stubs)
