# These run the built program as its users do.
# The system's own Python comes first, as only it sees the python3-* packages.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Each *.cpp is a program that the tests run.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  ocelli_use_headers(${name} service_test_headers)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE ocelli_service ocelli_cpu ocelli_synthetic ocelli_test_support)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME end_to_end.${name} COMMAND Python3::Interpreter -B ${script} --verbose)
  # A suite that passed without one of its tests is listed as skipped, so that the gap is seen.
  set_tests_properties(end_to_end.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\nOK \\(skipped="
    TIMEOUT 600 LABELS end_to_end ENVIRONMENT OCELLI_BUILD=${PROJECT_BINARY_DIR})
endforeach()

set_tests_properties(end_to_end.gpu_service_test PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
