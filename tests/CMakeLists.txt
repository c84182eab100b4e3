find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# One test program from every *.cpp under the calling folder. LABEL goes on each of its tests.
function(ocelli_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LABEL LINK)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  # Tests run for moments and take long to optimise.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ocelli_warnings ocelli_test_support GTest::gmock_main ${arg_LINK})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 180 LABELS ${arg_LABEL} ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_subdirectory(support)
add_subdirectory(vision)
add_subdirectory(conformance)
add_subdirectory(cpu)
if(OCELLI_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(pipeline)
add_subdirectory(service)
if(OCELLI_BENCH)
  add_subdirectory(bench)
endif()
add_subdirectory(end_to_end)
