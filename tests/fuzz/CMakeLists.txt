file(GLOB targets CONFIGURE_DEPENDS *target*.cpp)
add_library(ocelli_fuzz_targets OBJECT ${targets})
ocelli_use_headers(ocelli_fuzz_targets service_test_headers)
target_link_libraries(ocelli_fuzz_targets PUBLIC ocelli_service ocelli_test_support PkgConfig::gstreamer)
set_source_files_properties(stored_target.cpp PROPERTIES
  COMPILE_DEFINITIONS OCELLI_STORED_STATE="${PROJECT_SOURCE_DIR}/tests/end_to_end/stored/1/state")

add_executable(fuzz_tests replay_test.cpp)
ocelli_use_headers(fuzz_tests service_test_headers)
target_compile_definitions(fuzz_tests PRIVATE OCELLI_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
target_link_libraries(fuzz_tests PRIVATE ocelli_fuzz_targets GTest::gmock_main)
add_test(NAME fuzz.seeds COMMAND fuzz_tests)
set_tests_properties(fuzz.seeds PROPERTIES TIMEOUT 180 LABELS unit)

# Only scripts/fuzz builds with this flag.
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(ocelli_fuzz libfuzzer.cpp)
  target_link_options(ocelli_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(ocelli_fuzz PRIVATE ocelli_fuzz_targets)
endif()
