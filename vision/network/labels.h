#pragma once

#include <string_view>
#include <vector>

#include "vision/network/network.h"

namespace ocelli {

// From names parted by commas, or COCO's 80 if there are none. Throws `unsupported` unless there are `count`
// of them and one is a person, a vehicle or an animal.
std::vector<Label> read_labels(std::string_view names, int count);

}  // namespace ocelli
