#include "cuda/nvdec/nvcuvid.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include "vision/error.h"

namespace ocelli::cuda {
namespace {

TEST(NvcuvidTest, WithoutTheLibraryTheErrorSaysWhatAContainerNeeds) {
  if (dlopen("libnvcuvid.so.1", RTLD_LAZY | RTLD_LOCAL)) GTEST_SKIP() << "libnvcuvid is installed";
  EXPECT_THAT(nvcuvid, ::testing::ThrowsMessage<Error>(
                           ::testing::HasSubstr("add `video` to NVIDIA_DRIVER_CAPABILITIES")));
}

}  // namespace
}  // namespace ocelli::cuda
