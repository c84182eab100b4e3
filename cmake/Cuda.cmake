find_program(NVCC_PROGRAM nvcc PATHS /usr/local/cuda/bin)
if(NVCC_PROGRAM)
  option(OCELLI_CUDA "Build the CUDA device" ON)
else()
  option(OCELLI_CUDA "Build the CUDA device" OFF)
endif()

if(NOT OCELLI_CUDA)
  message(STATUS "Building without CUDA: this build has the CPU device only")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${NVCC_PROGRAM})
endif()
# Every GPU from Turing on. Code runs on the later GPUs of its major version, so 80 serves Ampere and Ada, and the
# driver compiles the PTX of 100 for any that is newer than these.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100 120-real)
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
# Debian 12's CMake 3.25.1 does not know yet that nvcc takes C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)
find_package(CUDAToolkit REQUIRED)
