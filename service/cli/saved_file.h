#pragma once

#include <optional>
#include <string>

#include "ocelli/v1/event.pb.h"
#include "service/cli/output.h"

namespace ocelli::cli {

// A file that comes from the service in parts, and is never held in memory. It is NAME.part until it is
// whole, so a failure leaves nothing that looks like evidence, and spoils no earlier file. One thread uses
// it.
class SavedFile {
 public:
  // "-" is standard output.
  explicit SavedFile(std::string name);
  ~SavedFile();
  SavedFile(const SavedFile&) = delete;
  SavedFile& operator=(const SavedFile&) = delete;

  void add(const v1::ReadEvidenceResponse& part);
  // Throws if it is not whole.
  void finish();

  const std::string& name() const { return name_; }
  std::int64_t size() const { return size_; }

 private:
  std::string name_;
  std::string draft_;  // empty for what is written in place, such as a pipe
  std::optional<OutputFile> file_;
  std::optional<ProgressBar> progress_;
  std::int64_t size_ = 0;
  std::int64_t written_ = 0;
};

}  // namespace ocelli::cli
