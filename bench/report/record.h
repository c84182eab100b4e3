#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vision/error.h"
#include "vision/geometry.h"

namespace ocelli::bench {

struct Key {
  std::string part;     // the table
  std::string row;      // who did the work, and how
  std::string item;     // a picture size, a count of pictures or a codec
  std::string variant;  // which work

  bool operator==(const Key&) const = default;
};

inline std::string size_name(Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

// In base units. "seconds" is for one frame, except for a hostile batch or a whole correlation.
using Values = std::map<std::string, double>;

// One cell of a table.
struct Record {
  Key key;
  Values values;
  std::string note;
  std::optional<ErrorCode> error;  // then the note says why there is no figure

  bool measured() const { return !error; }
  // Rather than merely absent from this machine or too large for it.
  bool failed() const {
    return error && error != ErrorCode::unavailable && error != ErrorCode::unsupported &&
           error != ErrorCode::resource_exhausted;
  }
};

using Records = std::vector<Record>;

inline std::optional<double> find_value(const Records& records, const Key& key, const std::string& name) {
  for (const Record& record : records) {
    if (record.key == key && record.values.contains(name)) return record.values.at(name);
  }
  return std::nullopt;
}

}  // namespace ocelli::bench
