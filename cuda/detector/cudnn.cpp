#include "cuda/detector/cudnn.h"

#include <fmt/core.h>

#include "cuda/runtime/shared_library.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

using namespace cudnn;

constexpr float one = 1;
constexpr float zero = 0;

template <typename Function>
Function* find(const std::string& name) {
  static const SharedLibrary library(fmt::format("libcudnn.so.{}", major_version),
                                     "a model on a GPU needs NVIDIA's cuDNN 9 for CUDA 13");
  return library.find<Function>(("cudnn" + name).c_str());
}

void check_cudnn(int status, const std::string& call) {
  if (status == success) return;
  throw Error(status == out_of_device_memory ? ErrorCode::resource_exhausted : ErrorCode::unsupported,
              fmt::format("cuDNN cannot run the model: cudnn{} gives {}", call,
                          find<GetErrorString>("GetErrorString")(status)));
}

// Calls are made only while graphs are captured, so each may look its function up.
template <typename Function, typename... Arguments>
void call(const std::string& name, Arguments... arguments) {
  check_cudnn(find<Function>(name)(arguments...), name);
}

Cudnn::Owned create(const std::string& kind) {
  Object object = nullptr;
  call<Create>("Create" + kind, &object);
  return {object, find<Destroy>("Destroy" + kind)};
}

Cudnn::Owned describe(TensorView tensor, int looks) {
  Cudnn::Owned described = create("TensorDescriptor");
  call<SetTensor4dDescriptor>("SetTensor4dDescriptor", described.get(), nhwc, data_half, looks,
                              tensor.channels, tensor.size.height, tensor.size.width);
  return described;
}

}  // namespace

Cudnn::Cudnn(cudaStream_t stream, std::span<std::byte> workspace)
    : handle_(create("")), workspace_(workspace) {
  call<SetStream>("SetStream", handle_.get(), stream);
}

void Cudnn::convolve(const Layer& layer, const __half* weights, TensorView from, TensorView to,
                     int looks) const {
  const int groups = layer.depthwise ? from.channels : 1;
  const Owned filter = create("FilterDescriptor");
  call<SetFilter4dDescriptor>("SetFilter4dDescriptor", filter.get(), data_half, nhwc, to.channels,
                              from.channels / groups, layer.window, layer.window);
  const Owned convolution = create("ConvolutionDescriptor");
  call<SetConvolution2dDescriptor>("SetConvolution2dDescriptor", convolution.get(), layer.window / 2,
                                   layer.window / 2, layer.stride, layer.stride, 1, 1, cross_correlation,
                                   data_float);
  call<SetConvolutionGroupCount>("SetConvolutionGroupCount", convolution.get(), groups);
  call<SetConvolutionMathType>("SetConvolutionMathType", convolution.get(), tensor_op_math);
  // This algorithm is the one that uses tensor cores on NHWC, and cuDNN chooses among its kernels.
  call<ConvolutionForward>("ConvolutionForward", handle_.get(), &one, describe(from, looks).get(), from.data,
                           filter.get(), weights, convolution.get(), implicit_precomp_gemm, workspace_.data(),
                           workspace_.size(), &zero, describe(to, looks).get(), to.data);
}

void Cudnn::max_pool(const Layer& layer, TensorView from, TensorView to, int looks) const {
  const Owned pooling = create("PoolingDescriptor");
  call<SetPooling2dDescriptor>("SetPooling2dDescriptor", pooling.get(), pooling_max, not_propagate_nan,
                               layer.window, layer.window, layer.window / 2, layer.window / 2, layer.stride,
                               layer.stride);
  call<PoolingForward>("PoolingForward", handle_.get(), pooling.get(), &one, describe(from, looks).get(),
                       from.data, &zero, describe(to, looks).get(), to.data);
}

}  // namespace ocelli::cuda
