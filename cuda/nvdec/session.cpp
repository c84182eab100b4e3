#include "cuda/nvdec/session.h"

#include <algorithm>

#include "cuda/nvdec/hardware_caps.h"
#include "cuda/runtime/check.h"
#include "cuda/runtime/memory.h"
#include "vision/error.h"

namespace ocelli::cuda {

SessionFormat SessionFormat::of(Codec codec, const CUVIDEOFORMAT& format) {
  if (format.chroma_format != cudaVideoChromaFormat_420 || format.bit_depth_luma_minus8 != 0) {
    throw Error(ErrorCode::unsupported, "NVDEC is used for 8-bit 4:2:0 video only");
  }
  const auto& area = format.display_area;
  return {codec,
          {static_cast<int>(format.coded_width), static_cast<int>(format.coded_height)},
          {area.left, area.top, area.right - area.left, area.bottom - area.top},
          // The parser takes 1 for "keep your own number".
          std::clamp<int>(format.min_num_decode_surfaces, 2, max_surfaces),
          format.progressive_sequence != 0};
}

Session::Session(const SessionFormat& format, bool shared) : format_(format), shared_(shared) {
  const Box& shown = format.shown;
  const auto side = [](int value) { return static_cast<short>(value); };
  CUVIDDECODECREATEINFO info{};
  info.CodecType = driver_codec(format.codec);
  info.ChromaFormat = cudaVideoChromaFormat_420;
  info.OutputFormat = cudaVideoSurfaceFormat_NV12;
  info.DeinterlaceMode = cudaVideoDeinterlaceMode_Weave;  // as software leaves it
  info.ulCreationFlags = cudaVideoCreate_PreferCUVID;
  info.ulWidth = info.ulMaxWidth = format.coded.width;
  info.ulHeight = info.ulMaxHeight = format.coded.height;
  info.ulTargetWidth = shown.width;
  info.ulTargetHeight = shown.height;
  info.display_area = {side(shown.x), side(shown.y), side(shown.x + shown.width),
                       side(shown.y + shown.height)};
  info.ulNumDecodeSurfaces = format.surfaces;
  info.ulNumOutputSurfaces = 1;
  check_nvdec(api_.create_decoder(&decoder_, &info), "open a decoder");
  count_allocation();
}

Session::~Session() {
  api_.destroy_decoder(decoder_);
}

void Session::decode(CUVIDPICPARAMS& picture) {
  const std::lock_guard lock(decode_mutex_);
  if (shared_ && format_.codec == Codec::h265) keep_surfaces(picture, written_);
  check_nvdec(api_.decode_picture(decoder_, &picture), "decode a picture");
  written_.set(picture.CurrPicIdx);
}

// Expects the mutex for mapping to be held.
cuvidDecodeStatus Session::status_of(int surface) const {
  CUVIDGETDECODESTATUS status{};
  return api_.decode_status(decoder_, surface, &status) == CUDA_SUCCESS ? status.decodeStatus
                                                                        : cuvidDecodeStatus_Invalid;
}

bool Session::decoding(int surface) const {
  const std::lock_guard lock(map_mutex_);
  return status_of(surface) == cuvidDecodeStatus_InProgress;
}

void Session::start_copy(int surface, MutableFrameView to, const Event& copied) const {
  CUVIDPROCPARAMS parameters{};
  parameters.progressive_frame = 1;  // fields stay woven
  parameters.output_stream = stream_.get();
  const std::lock_guard lock(map_mutex_);
  unsigned long long address = 0;
  unsigned pitch_bytes = 0;
  check_nvdec(api_.map_frame(decoder_, surface, &address, &pitch_bytes, &parameters), "show a picture");
  const auto unmap = [&](const std::uint8_t*) { api_.unmap_frame(decoder_, address); };
  const std::unique_ptr<const std::uint8_t, decltype(unmap)> mapped(
      reinterpret_cast<const std::uint8_t*>(address), unmap);

  // Both codecs crop to even sides, so the surface's chroma follows its luma as ours does.
  const Size size = to.layout.size;
  check(cudaMemcpy2DAsync(to.data, to.layout.pitch_bytes(), mapped.get(), pitch_bytes, size.width,
                          size.height + to.layout.chroma_size().height, cudaMemcpyDeviceToDevice,
                          stream_.get()));
  copied.record(stream_.get());

  const cuvidDecodeStatus status = status_of(surface);
  if (status == cuvidDecodeStatus_Error || status == cuvidDecodeStatus_Error_Concealed) {
    copied.wait();
    throw Error(ErrorCode::damaged, "NVDEC found errors in a picture");
  }
}

}  // namespace ocelli::cuda
