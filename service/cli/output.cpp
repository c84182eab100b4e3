#include "service/cli/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "service/tools/figures.h"
#include "vision/error.h"

namespace ocelli::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

[[noreturn]] void fail_to_write(const std::string& name) {
  throw Error(ErrorCode::unavailable,
              fmt::format("cannot write {}: {}", name, std::generic_category().message(errno)));
}

void write_all(std::FILE* file, std::string_view bytes, const std::string& name) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() || std::fflush(file) != 0) {
    fail_to_write(name);
  }
}

}  // namespace

void print(std::string_view text) {
  write_all(stdout, text, "the output");
}

void remark(std::string_view line) {
  std::fputs(fmt::format("{}\n", line).c_str(), stderr);
}

bool same_place(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code error;
  const auto real = [&](const std::filesystem::path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), error) / "";
  };
  return !a.empty() && !b.empty() &&
         (std::filesystem::equivalent(a, b, error) || (real(a) == real(b) && !error));
}

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wbe")) {
  if (file_ == nullptr) fail_to_write(path_.string());
}

OutputFile::~OutputFile() {
  std::fclose(file_);
}

void OutputFile::write(std::string_view bytes) {
  write_all(file_, bytes, path_.string());
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), terminal_(isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (drawn_ != Instant()) std::fputs(erase_line, stderr);
}

void ProgressBar::update(double done, std::string_view detail) {
  const auto now = std::chrono::steady_clock::now();
  if (!terminal_ || now - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = now;
  std::string line = erase_line + label_;
  done = std::min(done, 1.0);
  if (done >= 0) line += fmt::format(" {} {:3.0f}%", bar(done), 100 * done);
  if (!detail.empty()) line += fmt::format("  {}", detail);
  if (done > 0.01)
    line += fmt::format("  {} left", duration(Seconds(now - start_).count() * (1 - done) / done));
  std::fputs(line.c_str(), stderr);
}

}  // namespace ocelli::cli
