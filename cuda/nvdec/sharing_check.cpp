#include "cuda/nvdec/sharing_check.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "cuda/nvdec/nvdec_decoder.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

void compare_shared(SessionPool& pool, std::span<const AccessUnit> sample, FrameRing& device_ring) {
  const Stream stream;
  std::vector<std::pair<MediaTime, FrameSlot>> copies;
  const Decoder::PictureHandler copy = [&](const DecodedPicture& picture) {
    picture.start_copy(
        copies.emplace_back(picture.time(), device_ring.acquire(picture.layout())).second.view());
  };
  const auto download = [&](const FrameSlot& slot) {
    Image image(slot.view().layout);
    stream.copy(image.view().data, slot.view().data, image.layout().bytes());
    stream.wait();
    return image;
  };

  std::map<MediaTime, Image> wanted;
  const auto alone = open_nvdec_decoder(pool, Codec::h264, Sharing::never);
  for (const AccessUnit& unit : sample) {
    alone->decode(unit, copy);
    alone->await_copies();
    for (const auto& [time, slot] : std::exchange(copies, {})) wanted[time] = download(slot);
  }

  std::size_t matched = 0;
  std::vector<std::unique_ptr<Decoder>> streams(shared_decoder_surfaces / 2);
  const std::size_t expected = wanted.size() * streams.size();
  for (auto& each : streams) each = open_nvdec_decoder(pool, Codec::h264, Sharing::always);
  // As under load, every stream has a picture in the decoder at once. Each lags the last by one.
  for (std::size_t step = 0; step < sample.size() + streams.size(); ++step) {
    for (std::size_t lag = 0; lag <= std::min(step, streams.size() - 1); ++lag) {
      if (step - lag < sample.size()) streams[lag]->start(sample[step - lag], copy);
    }
    for (const auto& each : streams) each->finish(copy);
    for (const auto& each : streams) each->await_copies();
    for (const auto& [time, slot] : std::exchange(copies, {})) {
      if (same_pixels(download(slot).view(), wanted[time].view())) ++matched;
    }
  }
  if (expected == 0 || !streams.front()->shared())
    throw Error(ErrorCode::unsupported, "the sample cannot share one");
  if (matched != expected) {
    throw Error(ErrorCode::unsupported, fmt::format("{} of {} pictures differ from a private decoder's",
                                                    expected - matched, expected));
  }
}

}  // namespace

void check_sharing(SessionPool& pool, std::span<const AccessUnit> sample, FrameRing& device_ring) {
  try {
    compare_shared(pool, sample, device_ring);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_failed) throw;
    throw Error(ErrorCode::unsupported,
                fmt::format("decoders failed the check for sharing: {}", error.what()));
  }
}

}  // namespace ocelli::cuda
