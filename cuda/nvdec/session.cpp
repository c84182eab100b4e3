#include "cuda/nvdec/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "cuda/runtime/check.h"
#include "cuda/runtime/memory.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

// NV12 surfaces have even sides.
Size surface_size(const SessionFormat& format) {
  return {round_up(format.shown.width, 2), round_up(format.shown.height, 2)};
}

}  // namespace

SessionFormat SessionFormat::of(const CUVIDEOFORMAT& format) {
  if (format.chroma_format != cudaVideoChromaFormat_420 || format.bit_depth_luma_minus8 != 0) {
    throw Error(ErrorCode::unsupported, "NVDEC is used for 8-bit 4:2:0 video only");
  }
  const auto& area = format.display_area;
  return {format.codec,
          {static_cast<int>(format.coded_width), static_cast<int>(format.coded_height)},
          {area.left, area.top, area.right - area.left, area.bottom - area.top},
          // The parser takes 1 for "keep your own number".
          std::max<int>(format.min_num_decode_surfaces, 2)};
}

int engines_for(cudaVideoCodec codec, Size coded) {
  CUVIDDECODECAPS caps{.eCodecType = codec, .eChromaFormat = cudaVideoChromaFormat_420};
  if (nvcuvid().get_caps(&caps) != CUDA_SUCCESS || caps.bIsSupported == 0) {
    throw Error(ErrorCode::unsupported, "this GPU has no decoder for the codec");
  }
  const auto within = [](std::int64_t value, std::int64_t low, std::int64_t high) {
    return value >= low && value <= high;
  };
  constexpr int macroblock_pixels = 256;
  if (!within(coded.width, caps.nMinWidth, caps.nMaxWidth) ||
      !within(coded.height, caps.nMinHeight, caps.nMaxHeight) ||
      coded.pixels() / macroblock_pixels > caps.nMaxMBCount) {
    throw Error(ErrorCode::unsupported,
                fmt::format("NVDEC takes this codec from {}x{} to {}x{}, not at {}x{}", caps.nMinWidth,
                            caps.nMinHeight, caps.nMaxWidth, caps.nMaxHeight, coded.width, coded.height));
  }
  return std::max<int>(caps.nNumNVDECs, 1);
}

Session::Session(const SessionFormat& format) : format_(format) {
  engines_for(format.codec, format.coded);
  const Size surface = surface_size(format);
  const auto side = [](int value) { return static_cast<short>(value); };
  CUVIDDECODECREATEINFO info{};
  info.CodecType = format.codec;
  info.ChromaFormat = cudaVideoChromaFormat_420;
  info.OutputFormat = cudaVideoSurfaceFormat_NV12;
  info.DeinterlaceMode = cudaVideoDeinterlaceMode_Weave;  // as software leaves it
  info.ulCreationFlags = cudaVideoCreate_PreferCUVID;
  info.ulWidth = info.ulMaxWidth = round_up(format.coded.width, 2);
  info.ulHeight = info.ulMaxHeight = round_up(format.coded.height, 2);
  info.ulTargetWidth = surface.width;
  info.ulTargetHeight = surface.height;
  info.display_area = {side(format.shown.x), side(format.shown.y), side(format.shown.x + surface.width),
                       side(format.shown.y + surface.height)};
  info.ulNumDecodeSurfaces = format.surfaces;
  info.ulNumOutputSurfaces = 1;
  check_nvdec(api_.create_decoder(&decoder_, &info), "open a decoder");
  count_allocation();
}

Session::~Session() {
  api_.destroy_decoder(decoder_);
}

void Session::decode(CUVIDPICPARAMS& picture) const {
  check_nvdec(api_.decode_picture(decoder_, &picture), "decode a picture");
}

void Session::copy(const CUVIDPARSERDISPINFO& picture, MutableFrameView to) const {
  CUVIDPROCPARAMS parameters{};
  parameters.progressive_frame = picture.progressive_frame;
  parameters.top_field_first = picture.top_field_first;
  parameters.output_stream = stream_.get();
  unsigned long long address = 0;
  unsigned pitch_bytes = 0;
  check_nvdec(api_.map_frame(decoder_, picture.picture_index, &address, &pitch_bytes, &parameters),
              "show a picture");
  const auto unmap = [&](const std::uint8_t*) { api_.unmap_frame(decoder_, address); };
  const std::unique_ptr<const std::uint8_t, decltype(unmap)> surface(
      reinterpret_cast<const std::uint8_t*>(address), unmap);

  const auto copy_rows = [&](std::uint8_t* first_row, int surface_row, int rows) {
    check(cudaMemcpy2DAsync(first_row, to.layout.pitch_bytes(),
                            surface.get() + std::size_t{pitch_bytes} * surface_row, pitch_bytes,
                            surface_size(format_).width, rows, cudaMemcpyDeviceToDevice, stream_.get()));
  };
  const int luma_rows = to.layout.size.height;
  const int chroma_rows = to.layout.chroma_size().height;
  if (luma_rows == surface_size(format_).height) {
    copy_rows(to.luma(), 0, luma_rows + chroma_rows);
  } else {
    copy_rows(to.luma(), 0, luma_rows);
    copy_rows(to.chroma(), luma_rows + 1, chroma_rows);
  }
  copied_.record(stream_.get());
  copied_.wait();

  CUVIDGETDECODESTATUS status{};
  if (api_.decode_status(decoder_, picture.picture_index, &status) == CUDA_SUCCESS &&
      (status.decodeStatus == cuvidDecodeStatus_Error ||
       status.decodeStatus == cuvidDecodeStatus_Error_Concealed)) {
    throw Error(ErrorCode::damaged, "NVDEC found errors in a picture");
  }
}

}  // namespace ocelli::cuda
