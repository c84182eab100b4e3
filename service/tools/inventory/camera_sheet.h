#pragma once

#include <span>
#include <string>
#include <vector>

#include "service/model/listing.h"
#include "service/tools/inventory/problems.h"

// Cameras as CSV: a row for each, and a column for each setting.
namespace ocelli {

// Rows with errors are left out. Throws invalid_argument if there is no row of headings.
std::vector<CameraEntry> read_sheet(const std::string& text, const std::string& source, Problems& problems);

std::string write_sheet(std::span<const FlatSettings> cameras);

}  // namespace ocelli
