file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ocelli_test_support STATIC ${sources})
ocelli_expose_folder(ocelli_test_support tests)
target_link_libraries(ocelli_test_support PUBLIC ocelli_vision GTest::gmock rapidcheck PRIVATE ocelli_warnings)
