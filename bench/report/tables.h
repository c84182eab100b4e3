#pragma once

#include <string>

#include "bench/report/record.h"
#include "bench/report/targets.h"

// What the terminal shows. bench/plot.py makes every table from the JSON.
namespace ocelli::bench {

std::string progress_line(const Record& record);
std::string camera_tables(const Records& records);
// Those that were measured.
std::string target_table(const std::vector<Target>& targets);

}  // namespace ocelli::bench
