# Drawn scenes, of which the truth is known.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ocelli_synthetic STATIC ${sources})
ocelli_use_headers(ocelli_synthetic standard_headers)
ocelli_expose_folder(ocelli_synthetic tests/synthetic)
target_link_libraries(ocelli_synthetic PUBLIC ocelli_media PRIVATE opencv PkgConfig::gstreamer)
