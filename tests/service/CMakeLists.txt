ocelli_tests_by_folder(service_doubles LABEL service HEADERS service_test_headers
  LINK ocelli_service ocelli_cpu pipeline_doubles)
# Calibration takes seconds, so the tests of one build share its result.
target_compile_definitions(service_doubles PUBLIC
  OCELLI_SOURCE_DIR="${PROJECT_SOURCE_DIR}" OCELLI_CALIBRATION_DIR="${PROJECT_BINARY_DIR}/tests/calibration")
# cpp-httplib's header must be read with the definitions that its library was built with.
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
target_link_libraries(service_doubles PRIVATE PkgConfig::httplib)
