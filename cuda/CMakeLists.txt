pkg_check_modules(ffnvcodec REQUIRED IMPORTED_TARGET ffnvcodec)

ocelli_layer(cuda)
ocelli_use_headers(ocelli_cuda standard_headers)
target_link_libraries(ocelli_cuda PUBLIC ocelli_vision PRIVATE CUDA::cudart_static PkgConfig::ffnvcodec ${CMAKE_DL_LIBS})
# Kernels call the constexpr rules in vision/.
target_compile_options(ocelli_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo>")
# Rounds as OpenCV does, product by product.
set_source_files_properties(kernels/mog2.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
