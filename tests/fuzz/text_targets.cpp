// Short texts that people type, or that callers send.
#include <glib.h>

#include "pipeline/capture/network_policy.h"
#include "pipeline/capture/origin.h"
#include "pipeline/media/profile.h"
#include "service/access/hosts.h"
#include "service/access/users.h"
#include "service/api/names.h"
#include "service/config/address.h"
#include "service/messages/text.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

// A URI, and on the next line where it redirects to.
const Target uri("uri", [](const std::string& input) {
  const auto lines = split(input, "\n");
  const auto shown = quote(input);
  require(g_utf8_validate_len(shown.data(), shown.size(), nullptr) != FALSE &&
          shown.find('\n') == shown.npos);
  const auto kind = source_kind(lines[0]);
  if (kind == SourceKind::file || kind == SourceKind::v4l2) return void(source_path(lines[0]));
  // Longer than any password that the redirect could bring along.
  const auto source = split_credentials({.uri = lines[0], .password = input + "!"});
  const auto origin = origin_of(source.uri);
  if (lines.size() < 2) return;
  const auto next = redirected(source, lines[1]);
  require(next.password != source.password || origin_of(next.uri) == origin);
});

// Whatever a password holds, neither end of it is shown.
const Target redaction("redaction", [](const std::string& input) {
  const std::string mark = "\x7F";
  if (input.find(mark) != input.npos) return;
  const auto shown = redact_uri("rtsp://user:" + mark + input + mark + "@192.0.2.10/stream");
  require(shown.find(mark) == shown.npos);
});

const Target profile("profile", [](const std::string& input) {
  const auto read = parse_profile(input);
  require(bit_rate(read) >= 0 && parse_profile(to_string(read)).size == read.size);
});

const Target address("address", [](const std::string& input) {
  const auto host = host_of(input);
  require(printable(host) == host && host.find_first_of("/@ ") == host.npos);
  const auto read = Address::parse(input, "address");
  require(Address::parse(read.text(), "address") == read);
});

// A network, and on the next line a host.
const Target network("network", [](const std::string& input) {
  const auto lines = split(input, "\n");
  const NetworkPolicy policy({lines[0]});
  policy.may_allow(lines.back());
  require(policy.may_allow(split(lines[0], "/")[0]));
});

// The first byte chooses the kind.
const Target tokens("tokens", [](const std::string& input) {
  const auto text = input.substr(std::min<std::size_t>(1, input.size()));
  require(page_position("query", page_token("query", text)) == text);
  switch (input[0]) {
    case 'c':
      return require(camera_name(camera_id(text)) == text);
    case 'd':
      return require(device_name(device_id(text)) == text);
    case 'e':
      return require(event_sequence(event_id(event_sequence(text))) == event_sequence(text));
    default:
      page_position("query", text);
  }
});

const Target users("users", [](const std::string& input) {
  const Users read(input, "users");
  require(!read.with_token("") && !read.with_certificate(""));
});

}  // namespace
}  // namespace ocelli::fuzz
