#pragma once

#include <string>

#include "service/store/search/record_folder.h"

namespace ocelli::search {

// Takes a camera's period out of the sealed files, so that it is no longer on the disk when this returns.
// More goes where the rest cannot be told from it, as in a damaged file, or cannot be written again.
void erase_sealed(RecordFolder& folder, const std::string& camera, Period period);

}  // namespace ocelli::search
