#include "cuda/detector/cudnn_api.h"

#include <gtest/gtest.h>

#if __has_include(<cudnn.h>)
#include <cudnn.h>

namespace ocelli::cuda::cudnn {
namespace {

// An argument as the calling convention sees it.
template <typename T>
using Plain = std::conditional_t<std::is_pointer_v<T>, void*, std::conditional_t<std::is_enum_v<T>, int, T>>;

template <typename Function>
struct Flattened;
template <typename Result, typename... Arguments>
struct Flattened<Result(Arguments...)> {
  using Type = Plain<Result>(Plain<Arguments>...);
};

template <typename Ours, typename Theirs>
bool same(Theirs* /*unevaluated*/) {
  return std::is_same_v<typename Flattened<Ours>::Type, typename Flattened<Theirs>::Type>;
}
#define EXPECT_DECLARED(name) EXPECT_TRUE(same<name>(static_cast<decltype(&cudnn##name)>(nullptr)))

TEST(CudnnApi, IsAsNvidiaDeclaresIt) {
  if (CUDNN_MAJOR != major_version) GTEST_SKIP() << "the header is of another cuDNN";
  EXPECT_EQ((std::vector{success, out_of_device_memory, data_float, data_half, nhwc, cross_correlation,
                         tensor_op_math, pooling_max, not_propagate_nan, implicit_precomp_gemm}),
            (std::vector<int>{CUDNN_STATUS_SUCCESS, CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
                              CUDNN_DATA_FLOAT, CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, CUDNN_CROSS_CORRELATION,
                              CUDNN_TENSOR_OP_MATH, CUDNN_POOLING_MAX, CUDNN_NOT_PROPAGATE_NAN,
                              CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM}));
  EXPECT_DECLARED(Create);
  EXPECT_DECLARED(Destroy);
  EXPECT_DECLARED(GetErrorString);
  EXPECT_DECLARED(SetStream);
  EXPECT_DECLARED(SetTensor4dDescriptor);
  EXPECT_DECLARED(SetFilter4dDescriptor);
  EXPECT_DECLARED(SetConvolution2dDescriptor);
  EXPECT_DECLARED(SetConvolutionGroupCount);
  EXPECT_DECLARED(SetConvolutionMathType);
  EXPECT_DECLARED(ConvolutionForward);
  EXPECT_DECLARED(SetPooling2dDescriptor);
  EXPECT_DECLARED(PoolingForward);
}

}  // namespace
}  // namespace ocelli::cuda::cudnn
#else
TEST(CudnnApi, IsAsNvidiaDeclaresIt) {
  GTEST_SKIP() << "cuDNN's header is not installed";
}
#endif
