#pragma once

#include <filesystem>
#include <vector>

#include "pipeline/media/encoder.h"
#include "tests/synthetic/synthetic_scene.h"

namespace ocelli {

// Camera-like encoding at the scene's size and rate.
EncoderOptions encoding_of(const SyntheticScene& scene, Codec codec = Codec::h264);

// The scene's first `frames` frames, in decoding order.
std::vector<AccessUnit> encode_scene(const SyntheticScene& scene, int frames, const EncoderOptions& options);

// The same, as a file that VideoWriter can write.
void write_scene(const std::filesystem::path& path, const SyntheticScene& scene, int frames,
                 const EncoderOptions& options);

}  // namespace ocelli
