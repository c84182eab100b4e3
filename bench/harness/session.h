#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bench/harness/footage.h"
#include "bench/options.h"
#include "bench/report/record.h"

namespace ocelli::bench {

// Whether --parts and --rows take in this row.
bool wanted(const Options& options, const std::string& part, const std::string& row);

// What a subject measures with, and reports to. One thread at a time.
class Session {
 public:
  using Sink = std::function<void(const Record&)>;

  Session(const Options& options, Sink sink) : options_(options), sink_(std::move(sink)) {}

  const Options& options() const { return options_; }
  Footage& footage();

  bool wants(const std::string& part, const std::string& row) const { return wanted(options_, part, row); }
  bool wants(Size size) const;

  // If the cell is wanted, has `measure` fill in its values and note. An Error becomes the cell's note and
  // the subject goes on, unless the device has failed.
  void cell(const Key& key, const std::function<void(Record&)>& measure) const;
  // A line about the machine.
  void describe(const std::string& row, const std::string& note, const Values& values = {}) const;

 private:
  const Options& options_;
  Sink sink_;
  std::optional<Footage> footage_;
};

}  // namespace ocelli::bench
