#include "service/config/media_root.h"

#include <algorithm>

#include "service/messages/text.h"
#include "vision/error.h"

namespace ocelli {

std::filesystem::path resolve_media_file(const std::filesystem::path& root,
                                         const std::filesystem::path& file) {
  const auto shown = quote(file.string());
  if (root.empty()) {
    throw Error(ErrorCode::permission_denied,
                shown +
                    " is taken for a file, and a file can be a camera only when the service is started "
                    "with --media-root; a camera's URI starts with rtsp://, http://, https:// or v4l2://");
  }
  std::error_code error;
  const auto real_root = std::filesystem::canonical(root, error);
  if (error) throw Error(ErrorCode::failed_precondition, "the media root cannot be read: " + error.message());
  // Past a part that does not exist, `..` is only cancelled on paper, which may uncover a link: so twice.
  auto real = std::filesystem::weakly_canonical(real_root / file, error);
  if (!error) real = std::filesystem::weakly_canonical(real, error);
  if (error ||
      std::mismatch(real_root.begin(), real_root.end(), real.begin(), real.end()).first != real_root.end()) {
    throw Error(ErrorCode::permission_denied, shown + " is outside the service's --media-root");
  }
  return real;
}

}  // namespace ocelli
