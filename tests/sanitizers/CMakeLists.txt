# What scripts/sanitize needs of a build, beyond the compiler's flags.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=(address|thread)")
  return()
endif()

if(CMAKE_MATCH_1 STREQUAL address)
  foreach(program ocelli cpu_tests fuzz_tests pipeline_tests service_tests write_clip write_story)
    target_sources(${program} PRIVATE glib_names.cpp)
  endforeach()
  set(tests pipeline_tests service_tests)
else()
  # The scheduler, the queues and the store, without the cost of building the rest of the service.
  set(service ${PROJECT_SOURCE_DIR}/service)
  file(GLOB sources CONFIGURE_DEPENDS ${service}/messages/*.cpp ${service}/store/*.cpp
    ../conformance/harness/*.cpp ../pipeline/schedule/*.cpp ../service/store/*.cpp)
  add_executable(thread_tests ${sources} glib_locks.cpp
    ${service}/api/camera_fields.cpp ${service}/api/frame_feed.cpp ${service}/api/names.cpp
    ${service}/evidence/policy.cpp ${service}/evidence/store.cpp
    ../cpu/device_test.cpp ../vision/frame_ring_test.cpp ../service/api/frame_feed_test.cpp
    ../service/evidence/store_test.cpp)
  ocelli_expose_folder(thread_tests service)
  target_compile_options(thread_tests PRIVATE -O0)
  target_link_libraries(thread_tests PRIVATE
    ocelli_pipeline ocelli_cpu ocelli_proto ocelli_test_support opencv GTest::gmock_main
    PkgConfig::gstreamer sqlite3 absl_strings)
  gtest_discover_tests(thread_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 180 LABELS thread ENVIRONMENT RC_PARAMS=seed=1)
  set(tests thread_tests)
endif()

# Every sanitizer builds the tree anew, and most of that time goes to the same headers.
set(headers <algorithm> <chrono> <condition_variable> <filesystem> <functional> <map> <thread> <fmt/core.h>)
target_precompile_headers(ocelli_pipeline PRIVATE ${headers})
target_precompile_headers(ocelli_service PRIVATE ${headers} <google/protobuf/message.h>)
target_compile_options(ocelli_service PRIVATE -O0)
foreach(program ${tests})
  target_precompile_headers(${program} PRIVATE ${headers} <gmock/gmock.h>)
endforeach()
