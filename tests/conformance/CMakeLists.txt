# What every device must do. A test program links these objects and defines open_test_device().
file(GLOB tests CONFIGURE_DEPENDS *.cpp)
add_library(ocelli_conformance OBJECT ${tests})
ocelli_use_headers(ocelli_conformance test_headers)
target_link_libraries(ocelli_conformance PUBLIC ocelli_conformance_harness ocelli_test_networks)

# Only the harness loops over pixels.
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_library(ocelli_conformance_harness STATIC ${harness})
target_compile_options(ocelli_conformance_harness PRIVATE -O1)
target_link_libraries(ocelli_conformance_harness PUBLIC ocelli_test_support ocelli_pipeline opencv PRIVATE ocelli_warnings)
