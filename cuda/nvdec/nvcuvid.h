#pragma once

// clang-format off
#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/dynlink_nvcuvid.h>
// clang-format on

#include <string_view>

#include "cuda/runtime/shared_library.h"

namespace ocelli::cuda {

// The driver's decoding library. Its calls need a GPU's context to be current.
struct Nvcuvid {
  SharedLibrary library{"libnvcuvid.so.1", "in a container, add `video` to NVIDIA_DRIVER_CAPABILITIES"};
  tcuvidGetDecoderCaps* get_caps = library.find<tcuvidGetDecoderCaps>("cuvidGetDecoderCaps");
  tcuvidCreateDecoder* create_decoder = library.find<tcuvidCreateDecoder>("cuvidCreateDecoder");
  tcuvidDestroyDecoder* destroy_decoder = library.find<tcuvidDestroyDecoder>("cuvidDestroyDecoder");
  tcuvidDecodePicture* decode_picture = library.find<tcuvidDecodePicture>("cuvidDecodePicture");
  tcuvidGetDecodeStatus* decode_status = library.find<tcuvidGetDecodeStatus>("cuvidGetDecodeStatus");
  tcuvidMapVideoFrame64* map_frame = library.find<tcuvidMapVideoFrame64>("cuvidMapVideoFrame64");
  tcuvidUnmapVideoFrame64* unmap_frame = library.find<tcuvidUnmapVideoFrame64>("cuvidUnmapVideoFrame64");
  tcuvidCreateVideoParser* create_parser = library.find<tcuvidCreateVideoParser>("cuvidCreateVideoParser");
  tcuvidParseVideoData* parse = library.find<tcuvidParseVideoData>("cuvidParseVideoData");
  tcuvidDestroyVideoParser* destroy_parser =
      library.find<tcuvidDestroyVideoParser>("cuvidDestroyVideoParser");
};

// Loads it the first time; throws `unsupported`, with the fix, if it is missing.
const Nvcuvid& nvcuvid();

// Throws `resource_exhausted` when the driver has no room, and `damaged` otherwise: what fails for one stream
// says nothing of the GPU, whose own failure shows in the next batch.
void check_nvdec(CUresult status, std::string_view action);

}  // namespace ocelli::cuda
