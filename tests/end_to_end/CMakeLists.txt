# These run the built program as its users do.
# The system's own Python comes first, as only it sees the python3-* packages.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(writer write_clip write_story)
  add_executable(${writer} ${writer}.cpp)
  set_target_properties(${writer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${writer} PRIVATE ocelli_pipeline ocelli_warnings)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME end_to_end.${name} COMMAND Python3::Interpreter -B ${script} --verbose)
  set_tests_properties(end_to_end.${name} PROPERTIES
    TIMEOUT 600 LABELS end_to_end ENVIRONMENT OCELLI_BUILD=${PROJECT_BINARY_DIR})
endforeach()

set_tests_properties(end_to_end.gpu_service_test PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
