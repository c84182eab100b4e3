#include "service/tools/download.h"

#include <absl/strings/escaping.h>
#include <openssl/sha.h>

#include <array>
#include <cmath>
#include <fstream>
#include <memory>

#include "pipeline/base/curl_options.h"
#include "pipeline/capture/source.h"
#include "service/model/text.h"
#include "service/model/version.h"
#include "service/store/draft_file.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

constexpr long max_redirects = 5;
constexpr long least_bytes_per_second = 4096;  // which also bounds the whole transfer

std::string sha256_of(const std::string& bytes) {
  std::array<char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString({digest.data(), digest.size()});
}

bool is_in_place(const PinnedFile& file, const fs::path& target) {
  if (std::error_code error; file_size(target, error) != file.bytes) return false;
  std::string bytes(file.bytes, '\0');
  return std::ifstream(target, std::ios::binary).read(bytes.data(), std::ssize(bytes)) &&
         sha256_of(bytes) == file.sha256;
}

struct Body {
  std::size_t limit = 0;
  std::string bytes;
};

std::size_t append(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& body = *static_cast<Body*>(context);
  body.bytes.append(data, size);
  return body.bytes.size() > body.limit ? 0 : size;
}

// In memory, so that not even a killed process leaves a part of it behind.
std::string receive(const PinnedFile& file, Seconds patience) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), &curl_easy_cleanup);
  if (!curl) throw Error(ErrorCode::internal, "libcurl cannot start");
  const auto set = [&](CURLoption option, auto value) { set_option(curl.get(), option, value); };
  const auto patience_seconds = static_cast<long>(std::ceil(patience.count()));
  Body body{file.bytes};
  std::array<char, CURL_ERROR_SIZE> cause{};
  set(CURLOPT_URL, file.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https,file");
  set(CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, max_redirects);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_USERAGENT, fmt::format("ocelli/{}", version()).c_str());
  set(CURLOPT_CONNECTTIMEOUT, patience_seconds);
  set(CURLOPT_LOW_SPEED_TIME, patience_seconds);
  set(CURLOPT_LOW_SPEED_LIMIT, least_bytes_per_second);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // giving up does not wait for a name to resolve
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEFUNCTION, &append);
  set(CURLOPT_WRITEDATA, &body);
  const CURLcode result = curl_easy_perform(curl.get());

  const auto failure = [&](ErrorCode code, const std::string& why) {
    return Error(code, printable(fmt::format("cannot fetch {}: {}", redact_uri(file.url), why)));
  };
  if (body.bytes.size() > file.bytes) {
    throw failure(ErrorCode::damaged, fmt::format("it has more than the expected {} bytes", file.bytes));
  }
  if (result != CURLE_OK) {
    throw failure(ErrorCode::unavailable, cause.front() != 0 ? cause.data() : curl_easy_strerror(result));
  }
  if (body.bytes.size() < file.bytes) {
    throw failure(ErrorCode::damaged,
                  fmt::format("it has {} bytes, not the expected {}", body.bytes.size(), file.bytes));
  }
  if (const auto sum = sha256_of(body.bytes); sum != file.sha256) {
    throw failure(ErrorCode::damaged,
                  fmt::format("its SHA-256 is {}, not the expected {}", sum, file.sha256));
  }
  return std::move(body.bytes);
}

void install(const std::string& bytes, const fs::path& target) {
  const auto failure = [&](const std::string& why) {
    return Error(ErrorCode::unavailable, fmt::format("cannot write {}: {}", target.string(), why));
  };
  std::error_code error;
  // Replacing a device, such as /dev/null, would do harm.
  if (exists(target, error) && !is_regular_file(target, error)) throw failure("it is not a plain file");
  create_directories(absolute(target).parent_path(), error);
  if (error) throw failure(error.message());
  DraftFile draft(target);
  if (!std::ofstream(draft.path(), std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush()) {
    throw failure(std::generic_category().message(errno));
  }
  permissions(draft.path(), fs::perms::group_read | fs::perms::others_read, fs::perm_options::add, error);
  draft.publish();
}

}  // namespace

bool download(const PinnedFile& file, const fs::path& target, Seconds patience) {
  if (is_in_place(file, target)) return false;
  install(receive(file, patience), target);
  return true;
}

}  // namespace ocelli
