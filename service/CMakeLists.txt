include(Protocol.cmake)

find_package(SQLite3 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(service_libraries REQUIRED IMPORTED_TARGET absl_strings absl_time cpp-httplib glib-2.0 openssl yaml-cpp)
pkg_check_modules(sink_libraries REQUIRED IMPORTED_TARGET libcurl libmosquitto)
pkg_check_modules(onvif_libraries REQUIRED IMPORTED_TARGET libcurl pugixml)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
find_library(GRPC_REFLECTION_LIBRARY grpc++_reflection REQUIRED)

ocelli_layer(service EXCLUDE main.cpp)
# Reflection needs the descriptors of services, which no code refers to.
target_link_libraries(ocelli_service
  PUBLIC ocelli_pipeline $<LINK_LIBRARY:WHOLE_ARCHIVE,ocelli_proto> PkgConfig::prometheus
  PRIVATE PkgConfig::service_libraries ${GRPC_REFLECTION_LIBRARY} CLI11::CLI11 SQLite::SQLite3 spdlog::spdlog)
target_link_libraries(ocelli_service PRIVATE PkgConfig::onvif_libraries ${CSV_LIBRARY})
target_link_libraries(ocelli_service PRIVATE PkgConfig::sink_libraries nlohmann_json::nlohmann_json)
# No pixel passes through this layer, and its libraries' headers take long to optimise.
target_compile_options(ocelli_service PRIVATE -Og)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS OCELLI_VERSION="${PROJECT_VERSION}")
include(console/embed.cmake)

add_executable(ocelli main.cpp)
target_link_libraries(ocelli PRIVATE ocelli_service ocelli_cpu ocelli_warnings)
if(OCELLI_CUDA)
  target_link_libraries(ocelli PRIVATE ocelli_cuda)
  target_compile_definitions(ocelli PRIVATE OCELLI_CUDA)
endif()
