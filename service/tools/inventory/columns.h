#pragma once

#include <google/protobuf/descriptor.h>

#include <string>
#include <vector>

#include "service/tools/inventory/csv.h"
#include "service/tools/inventory/problems.h"

// What the headings and cells of a sheet of cameras mean.
namespace ocelli {

struct Column {
  std::string title;  // "column C (fps)"
  std::string path;
  const google::protobuf::FieldDescriptor* field = nullptr;  // null if the column is ignored
};

// Whether the row names the id and another setting.
bool holds_headings(const CsvRow& row);
// `row` is "FILE, row N".
std::vector<Column> read_headings(const CsvRow& headings, const std::string& row, Problems& problems);

// A cell's value as a YAML file would spell it. Throws invalid_argument where that would be a guess.
std::string cell_value(const Column& column, const std::string& cell);

}  // namespace ocelli
