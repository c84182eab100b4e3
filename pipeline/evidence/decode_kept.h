#pragma once

#include <functional>
#include <span>

#include "pipeline/media/kept_unit.h"

namespace ocelli {

// Decodes in software what it takes to show the pictures that were taken from `from` to `to`, and offers each
// that is whole. Damage costs the pictures up to the next keyframe. Throws `resource_exhausted` if their
// keyframe is too far back, and `unsupported` without a decoder.
void decode_kept(std::span<const KeptUnit> units, Instant from, Instant to,
                 const std::function<void(const DecodedPicture&, const KeptUnit&)>& offer);

}  // namespace ocelli
