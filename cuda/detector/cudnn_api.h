#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

// The part of cuDNN 9's C interface that is used. cuDNN does not come with the CUDA toolkit, and declaring
// these here lets every build use it wherever it is installed. A test holds them to NVIDIA's header.
namespace ocelli::cuda::cudnn {

inline constexpr int major_version = 9;

inline constexpr int success = 0;
inline constexpr int out_of_device_memory = 4004;
inline constexpr int data_float = 0;
inline constexpr int data_half = 2;
inline constexpr int nhwc = 1;
inline constexpr int cross_correlation = 1;
inline constexpr int tensor_op_math = 1;
inline constexpr int pooling_max = 0;
inline constexpr int not_propagate_nan = 0;
inline constexpr int implicit_precomp_gemm = 1;

// A handle or a descriptor.
using Object = void*;

using Create = int(Object*);
using Destroy = int(Object);
using GetErrorString = const char*(int);
using SetStream = int(Object, cudaStream_t);
using SetTensor4dDescriptor = int(Object, int format, int type, int n, int c, int h, int w);
using SetFilter4dDescriptor = int(Object, int type, int format, int k, int c, int h, int w);
using SetConvolution2dDescriptor = int(Object, int pad_h, int pad_w, int stride_h, int stride_w,
                                       int dilation_h, int dilation_w, int mode, int compute_type);
using SetConvolutionGroupCount = int(Object, int);
using SetConvolutionMathType = int(Object, int);
using ConvolutionForward = int(Object, const void* alpha, Object x, const void*, Object filter, const void*,
                               Object convolution, int algorithm, void* workspace, std::size_t bytes,
                               const void* beta, Object y, void*);
using SetPooling2dDescriptor = int(Object, int mode, int nan, int window_h, int window_w, int pad_h,
                                   int pad_w, int stride_h, int stride_w);
using PoolingForward = int(Object, Object pooling, const void* alpha, Object x, const void*, const void* beta,
                           Object y, void*);

}  // namespace ocelli::cuda::cudnn
