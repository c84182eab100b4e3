#include "pipeline/base/text_file.h"

#include <fmt/core.h>
#include <glib.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "pipeline/base/confined_file.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// A byte order mark names the encoding, and no converter reads the marks of both. Text without one passes as
// it is, so that its reader can say which line is not UTF-8.
std::string to_utf8(const std::string& bytes, const std::filesystem::path& path) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  gsize length = 0;
  const std::unique_ptr<char, decltype(&g_free)> text(
      g_convert(bytes.data(), static_cast<gssize>(bytes.size()), "UTF-8", "UTF-16", nullptr, &length,
                nullptr),
      &g_free);
  if (!text) throw Error(ErrorCode::damaged, path.string() + " starts as UTF-16 text, but is not");
  return {text.get(), length};
}

ConfinedFile hold(const std::filesystem::path& path) try {
  return ConfinedFile(path);
} catch (const Error& error) {
  throw Error(error.code(),
              fmt::format("cannot read {}: {}", path.lexically_normal().string(), error.what()));
}

}  // namespace

std::string read_text_file(const std::filesystem::path& file_path, std::size_t max_bytes) {
  const ConfinedFile held = hold(file_path);
  const auto path = file_path.lexically_normal();
  const auto failure = [&] {
    const int cause = errno;
    return Error(cause == ENOENT ? ErrorCode::not_found : ErrorCode::invalid_argument,
                 fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(cause)));
  };
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(held.path().c_str(), "rbe"));
  if (!file) throw failure();
  std::string bytes;
  std::array<char, 4096> block{};
  while (const auto count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
    if (bytes.size() > max_bytes) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{} is longer than the limit of {} bytes", path.string(), max_bytes));
    }
  }
  if (std::ferror(file.get()) != 0) throw failure();
  return to_utf8(bytes, path);
}

std::string read_password_file(const std::filesystem::path& path) {
  constexpr std::size_t max_bytes = 4096;
  auto password = read_text_file(path, max_bytes);
  password.erase(password.find_last_not_of("\r\n") + 1);
  if (password.empty() || password.find_first_of("\r\n") != std::string::npos ||
      g_utf8_validate_len(password.data(), password.size(), nullptr) == FALSE) {
    throw Error(ErrorCode::invalid_argument,
                path.lexically_normal().string() + " must hold the password, as one line of UTF-8");
  }
  return password;
}

}  // namespace ocelli
