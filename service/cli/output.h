#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "vision/time.h"

namespace ocelli::cli {

// To standard output, at once. Throws if that fails.
void print(std::string_view text);
// One line to standard error, for what is not the result.
void remark(std::string_view line);

// Also by way of links, and for files that do not exist yet. An empty path is no place.
bool same_place(const std::filesystem::path& a, const std::filesystem::path& b);

// A file being written, by one thread. Every failure is thrown, with the file's name.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Unbuffered, so that what was written stays if the command fails later.
  void write(std::string_view bytes);

 private:
  std::filesystem::path path_;
  std::FILE* file_;
};

// Shown on standard error if that is a terminal, and erased at the end. One thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // `done` runs from 0 to 1, and is negative where the end is not known.
  void update(double done, std::string_view detail = {});

 private:
  std::string label_;
  bool terminal_;
  Instant start_ = std::chrono::steady_clock::now();
  Instant drawn_;
};

}  // namespace ocelli::cli
