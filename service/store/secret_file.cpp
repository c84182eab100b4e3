#include "service/store/secret_file.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/rand.h>

#include <fstream>

#include "service/store/draft_file.h"
#include "vision/error.h"

namespace ocelli {

void create_secret_file(const std::filesystem::path& file, bool for_group) {
  namespace fs = std::filesystem;
  std::string secret(32, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(secret.data()), static_cast<int>(secret.size())) != 1) {
    throw Error(ErrorCode::internal, "the system gives no random numbers");
  }
  DraftFile draft(file);
  if (!(std::ofstream(draft.path()) << absl::BytesToHexString(secret) << '\n' << std::flush)) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot write {}: {}", file.string(), std::generic_category().message(errno)));
  }
  if (for_group) permissions(draft.path(), fs::perms::group_read, fs::perm_options::add);
  draft.publish();
}

}  // namespace ocelli
