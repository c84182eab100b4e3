#pragma once

#include <filesystem>

namespace ocelli {

// What the machine's network cards can bring in together, in bits a second. It is 0 wherever that is in
// doubt, since too low a figure would refuse cameras: in a virtual machine or a container, and where any card
// in use does not say. `root` holds sys/ and proc/.
double speed_of_network_cards(const std::filesystem::path& root = "/");

}  // namespace ocelli
