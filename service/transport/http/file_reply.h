#pragma once

#include <optional>

#include "ocelli/v1/event.pb.h"
#include "service/api/api.h"
#include "service/transport/http/http_server.h"

// Answers a GET or a HEAD with a file that comes in parts, by the rules of RFC 9110 for ranges and
// conditions.
namespace ocelli {

using FileParts = ReplyStream<v1::ReadEvidenceResponse>;
// Sends that range of the file, as ReadEvidence does.
using FileSource = std::function<void(const v1::ByteRange&, const FileParts&)>;

struct FileOptions {
  HttpHeaders headers;    // beside those that describe the file
  bool download = false;  // a browser is to save it rather than show it
  std::string version;    // unless empty, as If-Match, which a <video> cannot send
};

// Of a Range header. Empty for one that is to be ignored: it is malformed, or asks for several ranges.
std::optional<v1::ByteRange> read_range(std::string_view header);

// The head and the body come from one call of `source`, so they are of one version of the file.
void send_file(const HttpRequest& request, const FileSource& source, const FileOptions& options,
               const HttpStream& stream);

}  // namespace ocelli
