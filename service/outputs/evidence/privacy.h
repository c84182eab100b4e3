#pragma once

#include "ocelli/v1/event.pb.h"

// Evidence may be older than a privacy area, so the areas are applied whenever it is served.
namespace ocelli {

// Blanks those of `analysis` in a picture. Throws failed_precondition for a clip, unless there are none.
void apply_privacy(const v1::Analysis& analysis, v1::Evidence& evidence);

}  // namespace ocelli
