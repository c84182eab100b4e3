pkg_check_modules(highway REQUIRED IMPORTED_TARGET GLOBAL libhwy)
find_library(OPENCV_dnn_LIBRARY opencv_dnn REQUIRED)

ocelli_layer(cpu)
ocelli_use_headers(ocelli_cpu standard_headers)
target_link_libraries(ocelli_cpu PUBLIC ocelli_vision PRIVATE opencv ${OPENCV_dnn_LIBRARY} PkgConfig::highway)
# Its loops are left to the vectoriser, which -O2 holds back.
set_source_files_properties(robust.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
# Every instruction set compiles each kernel once more. SVE's vectors cannot be held in arrays; NEON serves there.
target_compile_definitions(ocelli_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
