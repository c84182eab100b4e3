#include "cuda/nvdec/hardware_caps.h"

#include <algorithm>
#include <array>

#include "vision/error.h"

namespace ocelli::cuda {
namespace {

struct DriverCodec {
  Codec codec;
  cudaVideoCodec id;
};

constexpr std::array driver_codecs = {DriverCodec{Codec::h264, cudaVideoCodec_H264},
                                      DriverCodec{Codec::h265, cudaVideoCodec_HEVC}};
constexpr const char* not_listed = "NVDEC is used for H.264 and H.265 only";
constexpr const char* not_supported = "this GPU has no decoder for the codec";

// For 8-bit 4:2:0, whose pictures alone are the same as in software.
void ask_driver(const DriverCodec& codec, DeviceInfo& info) {
  constexpr std::int64_t macroblock_pixels = 256;
  CUVIDDECODECAPS asked{.eCodecType = codec.id, .eChromaFormat = cudaVideoChromaFormat_420};
  if (nvcuvid().get_caps(&asked) != CUDA_SUCCESS || asked.bIsSupported == 0) {
    info.decoder_caps[codec.codec] = {.lack = not_supported};
    return;
  }
  info.decoder_caps[codec.codec] = {
      .smallest = {asked.nMinWidth, asked.nMinHeight},
      .largest = {static_cast<int>(asked.nMaxWidth), static_cast<int>(asked.nMaxHeight)},
      .max_pixels = asked.nMaxMBCount * macroblock_pixels};
  // Old drivers do not count their engines.
  if (info.decode_engines == 0) info.decode_engines = std::max<int>(asked.nNumNVDECs, 1);
}

void refuse_all(DecoderCaps& caps, const std::string& reason) {
  for (const Codec codec : known_codecs) caps[codec] = {.lack = reason};
  caps[Codec::other] = {.lack = reason};
}

}  // namespace

void describe_decoders(DeviceInfo& info) {
  refuse_all(info.decoder_caps, not_listed);
  // On Hopper it saves a fifth of the CPU time, takes one of the driver's few decoders, and gave wrong
  // pictures while other processes used the GPU.
  info.decoder_caps[Codec::mjpeg].lack =
      "MJPEG is decoded in software, as the driver would do most of it there";
  try {
    for (const DriverCodec& codec : driver_codecs) ask_driver(codec, info);
    if (info.decode_engines == 0) throw Error(ErrorCode::unsupported, not_supported);
  } catch (const Error& error) {
    info.no_hardware_decoding = error.what();
    refuse_all(info.decoder_caps, error.what());
  }
}

cudaVideoCodec driver_codec(Codec codec) {
  for (const DriverCodec& each : driver_codecs) {
    if (each.codec == codec) return each.id;
  }
  throw Error(ErrorCode::unsupported, not_listed);
}

}  // namespace ocelli::cuda
