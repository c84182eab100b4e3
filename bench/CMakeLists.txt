find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp report/*.cpp subjects/*.cpp)
add_library(ocelli_bench_parts STATIC ${sources})
ocelli_use_headers(ocelli_bench_parts standard_headers)
ocelli_expose_folder(ocelli_bench_parts bench)
target_link_libraries(ocelli_bench_parts
  PUBLIC ocelli_vision PRIVATE ocelli_cpu ocelli_pipeline opencv PkgConfig::gstreamer nlohmann_json::nlohmann_json ocelli_warnings)
set_source_files_properties(subjects/scalar_adaptive.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS -fno-tree-vectorize)

add_executable(ocelli_bench main.cpp options.cpp)
target_link_libraries(ocelli_bench PRIVATE ocelli_bench_parts ocelli_warnings)
# These only parse and print, and take long to optimise.
set_source_files_properties(options.cpp report/json.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0)

add_executable(ocelli_placement_bench placement/placement_bench.cpp)
target_link_libraries(ocelli_placement_bench PRIVATE ocelli_pipeline ocelli_warnings)

add_executable(ocelli_evidence_bench evidence/store_bench.cpp)
target_link_libraries(ocelli_evidence_bench PRIVATE ocelli_outputs ocelli_warnings)

add_executable(ocelli_search_bench search/search_bench.cpp)
target_link_libraries(ocelli_search_bench PRIVATE ocelli_api ocelli_cpu ocelli_warnings)

file(GLOB counts_sources CONFIGURE_DEPENDS counts/*.cpp)
if(counts_sources)
  add_executable(ocelli_counts_bench ${counts_sources})
  target_link_libraries(ocelli_counts_bench PRIVATE ocelli_api ocelli_warnings)
endif()

if(NOT OCELLI_CUDA)
  return()
endif()

add_executable(ocelli_detector_bench detector/detector_bench.cpp)
target_link_libraries(ocelli_detector_bench
  PRIVATE ocelli_bench_parts ocelli_cpu ocelli_cuda CUDA::cudart_static nlohmann_json::nlohmann_json ocelli_warnings)

# The peers need only their headers here. Their libraries are loaded at run time.
find_path(NPP_INCLUDE_DIR nppi_filtering_functions.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NPP_ROOT
  PATH_SUFFIXES include targets/x86_64-linux/include)
find_path(CUBLAS_INCLUDE_DIR cublas_api.h HINTS ${CUDAToolkit_INCLUDE_DIRS})

file(GLOB gpu_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gpu/*.cpp)
foreach(peer NPP CUBLAS)
  if(${peer}_INCLUDE_DIR)
    target_include_directories(ocelli_bench_parts SYSTEM PRIVATE ${${peer}_INCLUDE_DIR})
    target_compile_definitions(ocelli_bench_parts PRIVATE OCELLI_BENCH_${peer})
  else()
    message(STATUS "The benchmark is built without ${peer}: set ${peer}_INCLUDE_DIR to its headers")
    string(TOLOWER ${peer} name)
    list(REMOVE_ITEM gpu_sources gpu/${name}_bench.cpp)
  endif()
endforeach()
target_sources(ocelli_bench_parts PRIVATE ${gpu_sources})
target_compile_definitions(ocelli_bench_parts PRIVATE OCELLI_BENCH_CUDA)
target_link_libraries(ocelli_bench_parts PRIVATE ocelli_cuda CUDA::cudart_static)
