#pragma once

#include "service/api/api.h"
#include "service/transport/access/access.h"
#include "service/transport/http/http_server.h"

namespace ocelli {

class LinkSigner;

// Any thread may call these. A check returns what is wrong, or nothing, and must not block.
struct HttpPages {
  using Cameras = std::optional<std::set<std::string>>;

  std::function<std::string(const Cameras& only)> metrics;
  std::function<std::string()> health_check;
  std::function<std::string()> readiness_check;
};

// What the HTTP port serves: every call of an Api as JSON under /api/v1/, pictures and video as files under
// /evidence/ and to signed links under /links/, /metrics, /healthz and /readyz, and the console's files,
// which need no credentials and may load only each other.
class HttpRoutes final : public HttpHandler {
 public:
  HttpRoutes(Api& api, const Access& access, LinkSigner& links, HttpPages pages)
      : api_(api), access_(access), links_(links), pages_(std::move(pages)) {}

  std::shared_ptr<const ServerTls> tls() const override { return access_.tls(); }
  std::variant<HttpResponse, HttpAdmission> route(const HttpRequest& request) const override;
  HttpResponse refuse(const std::exception& failure) const override;

 private:
  void require_own_host(const HttpRequest& request) const;
  HttpJob call(const HttpRequest& request) const;
  HttpJob evidence(const HttpRequest& request) const;
  HttpJob pass(const HttpRequest& request) const;
  HttpJob metrics(const HttpRequest& request) const;

  Api& api_;
  const Access& access_;
  LinkSigner& links_;
  HttpPages pages_;
};

}  // namespace ocelli
