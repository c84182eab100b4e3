#pragma once

#include "ocelli/v1/event.pb.h"

// Evidence may be older than a privacy area, so the areas are applied whenever it is served. Both take the
// areas of `analysis`, and nothing else of it.
namespace ocelli {

// Blanks them in a picture. Throws failed_precondition for a clip, unless there are none.
void apply_privacy(const v1::Analysis& analysis, v1::Evidence& evidence);
// Takes a clip that would be refused off the event's list.
void apply_privacy(const v1::Analysis& analysis, v1::Event& event);

}  // namespace ocelli
