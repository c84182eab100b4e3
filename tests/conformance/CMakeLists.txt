# What every device must do. A test program links these objects and defines open_test_device().
file(GLOB tests CONFIGURE_DEPENDS *.cpp)
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_library(ocelli_conformance OBJECT ${tests} ${harness})
# Only the harness loops over pixels.
set_source_files_properties(${tests} PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(${harness} PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(ocelli_conformance PUBLIC ocelli_test_support PRIVATE ocelli_pipeline opencv ocelli_warnings)
