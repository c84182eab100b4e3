# Most of the time that the compiler and clang-tidy take goes to reading the same libraries' headers again for
# every file, so these are read once. None of the project's own headers is among them: the layers would leak.

set(standard_headers
  <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable> <deque> <filesystem> <fstream>
  <functional> <future> <list> <map> <memory> <mutex> <numeric> <optional> <random> <set> <span> <string> <thread>
  <unordered_map> <variant> <vector> <fmt/core.h> <spdlog/spdlog.h>)

# Precompiles the standard headers and HEADERS, which come from the LIBRARIES, with the compiler's OPTIONS.
function(ocelli_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES;OPTIONS")
  # A precompiled header serves only files that are compiled as it was.
  add_library(${name}_flags INTERFACE)
  target_compile_options(${name}_flags INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-pthread;${arg_OPTIONS}>")
  target_link_libraries(${name}_flags INTERFACE ocelli_warnings spdlog::spdlog ${arg_LIBRARIES})

  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${name}_flags)
  target_precompile_headers(${name} PRIVATE ${standard_headers} ${arg_HEADERS})
endfunction()

function(ocelli_use_headers target name)
  target_link_libraries(${target} PRIVATE ${name}_flags)
  target_precompile_headers(${target} REUSE_FROM ${name})
endfunction()
