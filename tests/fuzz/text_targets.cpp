// Short texts that callers send, or that say where to connect and whom to trust.
#include <glib.h>

#include "pipeline/capture/certificate.h"
#include "pipeline/capture/network_policy.h"
#include "pipeline/capture/origin.h"
#include "pipeline/capture/trust.h"
#include "pipeline/simulator/listener.h"
#include "service/fleet/api/positions.h"
#include "service/model/address.h"
#include "service/model/byte_range.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/outputs/sinks/webhook_signature.h"
#include "service/store/run_history.h"
#include "service/transport/access/hosts.h"
#include "service/transport/access/users.h"
#include "service/transport/http/evidence_address.h"
#include "service/transport/http/file_reply.h"
#include "tests/fuzz/target.h"
#include "tests/support/temp_dir.h"

namespace ocelli::fuzz {
namespace {

// A URI, and on the next line where it redirects to.
void read_uri(const std::string& input) {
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
}

// Whatever a password holds, neither end of it is shown.
void redact(const std::string& input) {
  const std::string mark = "\x7F";
  if (input.find(mark) != input.npos) return;
  const auto shown = redact_uri("rtsp://user:" + mark + input + mark + "@192.0.2.10/stream");
  require(shown.find(mark) == shown.npos);
}

const Target uri("uri", {read_uri, redact});

void read_address(const std::string& input) {
  const auto host = host_of(input);
  require(printable(host) == host && host.find_first_of("/@ ") == host.npos);
  const auto read = Address::parse(input, "address");
  require(Address::parse(read.text(), "address") == read);
}

// A network, and on the next line a host.
void read_network(const std::string& input) {
  const auto lines = split(input, "\n");
  const NetworkPolicy policy({lines[0]});
  policy.may_allow(lines.back());
  require(policy.may_allow(split(lines[0], "/")[0]));
}

const Target address("address", {read_address, read_network,
                                 [](const std::string& input) { listening_address(input); }});

void read_page_token(const std::string& input) {
  require(page_position("query", page_token("query", input)) == input);
  takes([](const std::string& token) { page_position("query", token); }, input);
}

void read_resume_token(const std::string& input) {
  constexpr std::int64_t newest = 1000;
  static const RunHistory history = [] {
    const testing::TempDir folder;
    Database database(folder / "ocelli.db");
    database.execute(
        "REPLACE INTO runs VALUES (0, 1), (40, -1); INSERT INTO sqlite_sequence VALUES ('events', 999)");
    return RunHistory(database);
  }();
  const auto sequence = history.sequence(input, newest);
  require(sequence >= 0 && sequence <= newest && history.token(sequence) == input);
}

// What a fleet's page tokens and resume tokens hold.
void read_positions(const std::string& input) {
  const auto positions = fleet::unpack(input);
  require(fleet::resume_positions(fleet::resume_token(positions)) == positions);
  for (const auto& [worker, position] : positions) {
    require(printable(worker) == worker);
    require(LogPlace::of(LogPlace{position.sequence, position.mark}.token()).sequence == position.sequence);
  }
}

const Target tokens(
    "tokens",
    {read_page_token, read_resume_token, read_positions,
     [](const std::string& input) { fleet::resume_positions(input); },
     [](const std::string& input) { require(fleet::FleetEventId::parse(input).text() == input); },
     [](const std::string& input) { require(camera_name(camera_id(input)) == input); },
     [](const std::string& input) { require(device_name(device_id(input)) == input); },
     [](const std::string& input) { require(event_id(event_sequence(input)) == lower_case(input)); }});

void read_users(const std::string& input) {
  const Users read(input, "users");
  require(!read.with_token("") && !read.with_certificate(""));
}

void read_evidence_address(const std::string& input) {
  const auto parts = split(input, "?");
  const EvidenceAddress read(parts[0], parts.size() > 1 ? parts[1] : "");
  read.fill({}, *new_message(read.method().input_type()));
  read.download();
}

void read_byte_range(const std::string& input) {
  constexpr std::int64_t size = 1000;
  const auto [start, end] = bytes_within(read_range(input).value_or(v1::ByteRange()), size);
  require(start >= 0 && start <= end && end <= size);
}

void read_cookies(const std::string& input) {
  const auto pass = find_pass(input, std::string(32, 'a'), {});
  require(!pass || !is_good(*pass, {}));
}

const Target downloads("downloads", {read_evidence_address, read_byte_range, read_cookies});

void read_fingerprint(const std::string& input) {
  const auto digits = plain_fingerprint(input);
  require(digits.size() == 64 && digits.find_first_not_of("0123456789abcdef") == digits.npos);
}

void read_certificates(const std::string& input) {
  const auto fingerprint = fingerprint_of(input);
  check_authorities(input);
  require(plain_fingerprint(fingerprint) == fingerprint);
}

const Target credentials("credentials",
                         {read_users, read_fingerprint, read_certificates, [](const std::string& input) {
                            require(read_webhook_key(file_of(input)).size() >= 16);
                          }});

}  // namespace
}  // namespace ocelli::fuzz
