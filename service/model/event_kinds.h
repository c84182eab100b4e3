#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocelli/v1/event.pb.h"
#include "vision/time.h"

// What follows from the `(kind)` options on the values of Event.Type.
namespace ocelli {

// Empty for a type that only a later version knows.
const v1::EventKind& kind_of(v1::Event::Type type);

// MOTION_STARTED for MOTION_ENDED. Empty for a type that ends nothing.
std::optional<v1::Event::Type> start_of(v1::Event::Type end);
// MOTION_ENDED for MOTION_STARTED. Empty for a type that nothing ends.
std::optional<v1::Event::Type> end_of(v1::Event::Type start);

std::vector<int> types_with_evidence();

// The event that ends `start`, whose type must have an end, after it has gone on for `later`. Its time is
// still the start's.
v1::Event ended(v1::Event start, Seconds later, const std::string& reason);

// The details of an event of any kind, on one line.
std::string details_text(const v1::Event& event);

}  // namespace ocelli
