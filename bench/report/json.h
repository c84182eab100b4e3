#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "bench/report/record.h"
#include "bench/report/targets.h"

namespace ocelli::bench {

// One line, without its end.
std::string to_json_line(const Record& record);
Record from_json_line(std::string_view line);

void write_json(const std::filesystem::path& path, const std::string& command, const Records& records,
                const std::vector<Target>& targets);

}  // namespace ocelli::bench
