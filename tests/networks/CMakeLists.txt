# Small detectors in ONNX, so that no test needs real weights.
add_library(ocelli_test_networks STATIC onnx_builder.cpp random_network.cpp tiny_network.cpp)
target_compile_options(ocelli_test_networks PRIVATE -O1)
target_link_libraries(ocelli_test_networks PUBLIC ocelli_test_support onnx_messages PRIVATE ocelli_warnings)

add_executable(make_tiny_model make_tiny_model.cpp)
target_link_libraries(make_tiny_model PRIVATE ocelli_test_networks ocelli_warnings)
