#pragma once

#include <string>
#include <vector>

#include "ocelli/v1/event.pb.h"
#include "vision/object_class.h"

// The classes of tracks, as messages hold them.
namespace ocelli {

// Of a field named `classes`. Throws InvalidSetting.
std::vector<ObjectClass> to_classes(const google::protobuf::RepeatedField<int>& numbers);

// Those of an event's tracks. A track that an earlier version logged has none.
std::vector<ObjectClass> classes_of(const v1::Event& event);

// Says that zones or lines name classes and yet take every track, as nothing recognises any. Otherwise empty.
std::string unheeded_classes(const v1::Analysis& analysis, bool has_model);

}  // namespace ocelli
