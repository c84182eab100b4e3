#include "pipeline/calibration/samples.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "pipeline/decode/software_decoder.h"
#include "pipeline/simulator/simulator_clip.h"
#include "vision/error.h"

namespace ocelli {

std::vector<AccessUnit> calibration_sample(Codec codec, Size size, SampleVariant kind) {
  constexpr std::array suffixes{"", "_rich", "_reordered", "_referenced", "_deep"};
  const std::string name = fmt::format("{}_{}{}", to_string(codec), size == small_sample ? "small" : "large",
                                       suffixes.at(static_cast<std::size_t>(kind)));
  const std::string_view bytes = sample_file(name);
  if (bytes.empty()) throw Error(ErrorCode::unsupported, "there is no calibration sample " + name);

  // Read as any clip is, so that the access units and their format are what a decoder gets from capture. The
  // file lives in memory, as there may be no folder to write to.
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(fdopen(memfd_create("sample", MFD_CLOEXEC), "w"));
  if (!file || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1 || std::fflush(file.get()) != 0) {
    throw Error(ErrorCode::unavailable,
                "cannot unpack a calibration sample: " + std::generic_category().message(errno));
  }
  return read_clip(fmt::format("/proc/self/fd/{}", fileno(file.get())));
}

std::vector<Image> sample_pictures(Size size, std::size_t most) {
  const auto units = calibration_sample(Codec::h264, size);
  const auto decoder = open_software_decoder(*units.front().format);
  std::vector<Image> pictures;
  for (auto unit = units.begin(); unit != units.end() && pictures.size() < most; ++unit) {
    decoder->decode(*unit, [&](const DecodedPicture& picture) {
      picture.copy_to(pictures.emplace_back(picture.layout()).view());
    });
  }
  if (pictures.empty()) throw Error(ErrorCode::internal, "the calibration sample gave no picture");
  return pictures;
}

}  // namespace ocelli
