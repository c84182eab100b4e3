#include "service/transport/access/admin_token.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service/store/secret_file.h"
#include "service/transport/access/socket_owner.h"
#include "service/transport/access/tls.h"
#include "service/transport/access/users.h"
#include "vision/error.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

void create(const fs::path& file) {
  std::error_code unknown;
  const auto folder = status(absolute(file).parent_path(), unknown).permissions();
  create_secret_file(file,
                     (folder & (fs::perms::group_exec | fs::perms::others_exec)) == fs::perms::group_exec);
}

std::string read_token(const fs::path& file) {
  auto token = CredentialFile::read(file).text;
  absl::StripAsciiWhitespace(&token);
  if (const auto problem = token_problem(token); !problem.empty()) {
    throw Error(ErrorCode::invalid_argument, fmt::format("the token in {} {}", file.string(), problem));
  }
  return token;
}

}  // namespace

std::string open_admin_token(const fs::path& file) {
  if (std::error_code error; !exists(file, error)) create(file);
  return read_token(file);
}

std::string installed_admin_token(const Address& server) {
  for (const char* file : {"/var/lib/ocelli-access/admin.token", "/var/lib/ocelli/admin.token"}) {
    // Any account can listen on a port that the service has left.
    if (struct stat found = {};
        access(file, R_OK) == 0 && stat(file, &found) == 0 && listener_owner(server) == found.st_uid) {
      return read_token(file);
    }
  }
  return {};
}

}  // namespace ocelli
