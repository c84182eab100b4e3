#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "pipeline/base/failure_log.h"
#include "service/outputs/links/link.h"
#include "service/outputs/links/link_options.h"

namespace ocelli {

// Makes and verifies links. It reads its key for each, so a new key revokes them all at once, and it makes a
// key whenever there is none. Any thread may call it.
class LinkSigner {
 public:
  explicit LinkSigner(LinkOptions options);

  // Gives the HTTP port's own URL, before any link is made. It counts where there is no public one.
  void listens_at(const std::string& url);
  // Empty until it is known.
  std::optional<PublicUrl> url() const;

  // Gives the event a link for each of `kinds`. `id` is as in Link. An alarm must go out whatever becomes of
  // the key, so without one it gets no links, and the log says why.
  void add_links(v1::Event& event, const std::string& id, std::span<const v1::Evidence::Kind> kinds,
                 UtcTime now);
  // Throws `permission_denied` unless it was made with the present key, and `unavailable` without one.
  // Whether it has expired is another question.
  void verify(const ShownLink& link);

 private:
  std::optional<std::string> key();

  const std::filesystem::path key_file_;
  const Seconds lifetime_;
  mutable std::mutex url_mutex_;  // never held during a wait for the disk
  std::optional<PublicUrl> url_;
  std::mutex key_mutex_;  // so that only one thread makes a key; it also guards the next
  FailureLog failures_{"links to evidence cannot be signed or verified"};
};

}  // namespace ocelli
