#include "service/outputs/links/link_signer.h"

#include "service/model/hmac.h"
#include "service/store/secret_file.h"
#include "vision/error.h"

namespace ocelli {

LinkSigner::LinkSigner(LinkOptions options)
    : key_file_(std::move(options.key_file)),
      lifetime_(options.lifetime),
      url_(std::move(options.public_url)) {
  key();
}

void LinkSigner::listens_at(const std::string& url) {
  const std::lock_guard lock(url_mutex_);
  if (!url_) url_ = PublicUrl::parse(url);
}

std::optional<PublicUrl> LinkSigner::url() const {
  const std::lock_guard lock(url_mutex_);
  return url_;
}

std::optional<std::string> LinkSigner::key() {
  if (key_file_.empty()) return std::nullopt;
  const std::lock_guard lock(key_mutex_);
  try {
    if (std::error_code error; !exists(key_file_, error)) create_secret_file(key_file_);
    auto key = read_link_key(key_file_);
    failures_.succeeded();
    return key;
  } catch (const Error& error) {
    failures_.failed(error.what(), Instant::clock::now());
    return std::nullopt;
  }
}

void LinkSigner::add_links(v1::Event& event, const std::string& id, std::span<const v1::Evidence::Kind> kinds,
                           UtcTime now) {
  if (kinds.empty()) return;
  const auto secret = key();
  const auto start = url();
  if (!secret || !start) return;
  const auto expires_s = std::chrono::ceil<std::chrono::seconds>(now.time_since_epoch() + lifetime_).count();
  event.mutable_links_expire_time()->set_seconds(expires_s);
  for (const auto kind : kinds) {
    event.add_evidence(kind);
    *(kind == v1::Evidence::CLIP ? event.mutable_clip_url() : event.mutable_picture_url()) =
        start->text + Link{id, kind, expires_s}.address(*secret);
  }
}

void LinkSigner::verify(const ShownLink& link) {
  const auto secret = key();
  if (!secret) {
    throw Error(ErrorCode::unavailable, key_file_.empty()
                                            ? "this controller takes no links, as it has no --link-key-file"
                                            : "the service cannot read its key for links; its log says why");
  }
  if (!same_signature(link.signature(*secret), link.claimed_signature))
    throw Error(ErrorCode::permission_denied, "this link is not valid: it was changed, or has been revoked");
}

}  // namespace ocelli
