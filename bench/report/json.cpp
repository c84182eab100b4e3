#include "bench/report/json.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>

namespace ocelli::bench {
namespace {

using Json = nlohmann::json;

Json as_json(const Record& record) {
  return {{"part", record.key.part},       {"row", record.key.row},   {"item", record.key.item},
          {"variant", record.key.variant}, {"values", record.values}, {"note", record.note},
          {"measured", record.measured()}};
}

// File names and drivers' messages need not be UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string to_json_line(const Record& record) {
  Json json = as_json(record);
  if (record.error) json["error"] = *record.error;
  return dump(json, -1);
}

Record from_json_line(std::string_view line) {
  const Json json = Json::parse(line);
  Record record{{json.at("part"), json.at("row"), json.at("item"), json.at("variant")},
                json.at("values"),
                json.at("note")};
  if (json.contains("error")) record.error = json.at("error").get<ErrorCode>();
  return record;
}

void write_json(const std::filesystem::path& path, const std::string& command, const Records& records,
                const std::vector<Target>& targets) {
  Json json{{"command", command}, {"records", Json::array()}, {"targets", Json::array()}};
  for (const Record& record : records) json["records"].push_back(as_json(record));
  for (const Target& target : targets) {
    json["targets"].push_back({{"name", target.name},
                               {"goal", target.goal},
                               {"measured", target.measured ? Json(*target.measured) : Json()},
                               {"verdict", target.verdict()},
                               {"note", target.note}});
  }
  std::ofstream file(path);
  file << dump(json, 1) << '\n' << std::flush;
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace ocelli::bench
