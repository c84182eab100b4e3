#pragma once

#include "service/api/api.h"
#include "service/outputs/links/link_signer.h"
#include "service/transport/http/http_server.h"

// Answers a signed link. Its signature stands in for a caller, and gives the right to one file.
namespace ocelli {

// A person reads it, so it is sent as plain text.
struct LinkRefusal : HttpError {
  using HttpError::HttpError;

  HttpResponse response() const;
};

// The request's path from /links/ on, also where a proxy has left that of the public URL before it. Empty if
// it is no link's.
std::string link_path(const HttpRequest& request, const LinkSigner& links);

// Throws LinkRefusal, and so does the job.
HttpJob admit_link(const HttpRequest& request, LinkSigner& links, Api& api, UtcTime now);

}  // namespace ocelli
