ocelli_tests(service_tests LABEL service LINK ocelli_service ocelli_cpu)
# Calibration takes seconds, so the tests of one build share its result.
target_compile_definitions(service_tests PRIVATE
  OCELLI_SOURCE_DIR="${PROJECT_SOURCE_DIR}" OCELLI_CALIBRATION_DIR="${PROJECT_BINARY_DIR}/tests/calibration")
# cpp-httplib's header must be read with the definitions that its library was built with.
pkg_check_modules(httplib REQUIRED cpp-httplib)
set_source_files_properties(kube/mock_api.cpp PROPERTIES COMPILE_OPTIONS "${httplib_CFLAGS}")
