#include "service/fleet/api/positions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <charconv>

#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/store/event_table.h"

namespace ocelli::fleet {
namespace {

using google::protobuf::io::CodedInputStream;

constexpr std::uint32_t format_version = 1;
constexpr std::size_t max_name_bytes = 253;
constexpr std::uint64_t sequence_end = std::uint64_t{1} << 48;
constexpr std::uint64_t time_end = std::uint64_t{1} << 62;
constexpr int kind_bits = 2;
constexpr char separator = '_';  // which no name in Kubernetes holds

bool is_worker_name(std::string_view name) {
  return name.size() <= max_name_bytes &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '.'; });
}

// Takes the last part off `text`. It is 0 unless it is a number.
std::uint64_t take_number(std::string_view& text) {
  const auto at = text.rfind(separator);
  if (at == std::string_view::npos) return 0;
  std::uint64_t number = 0;
  std::from_chars(&text[at] + 1, text.data() + text.size(), number, 16);
  text = text.substr(0, at);
  return number;
}

// `name` is the one before, whose start this one shares.
bool read_name(CodedInputStream& in, std::string& name) {
  std::uint64_t shared = 0;
  std::uint64_t own = 0;
  std::string rest;
  if (!in.ReadVarint64(&shared) || !in.ReadVarint64(&own) || shared > name.size() || own > max_name_bytes ||
      !in.ReadString(&rest, static_cast<int>(own))) {
    return false;
  }
  name = name.substr(0, shared) + rest;
  return is_worker_name(name);
}

bool read_position(CodedInputStream& in, Position& position) {
  std::uint64_t both = 0;
  if (!in.ReadVarint64(&both) || both >> kind_bits >= sequence_end) return false;
  position.kind = static_cast<Position::Kind>(both % (1U << kind_bits));
  position.sequence = static_cast<std::int64_t>(both >> kind_bits);
  if (position.kind == Position::Kind::logged) return in.ReadLittleEndian64(&position.mark);
  if (position.kind == Position::Kind::after && position.sequence == 0) return false;
  return in.ReadVarint64(&position.mark) && position.mark < time_end;
}

Error no_token() {
  return {ErrorCode::invalid_argument, "the token does not come from a fleet's controller, or is cut short"};
}

}  // namespace

FleetEventId FleetEventId::of(const std::string& worker, const v1::Event& event) {
  const auto time_us = std::max<std::int64_t>(0, to_microseconds(to_time(event.time())));
  return {worker, event_sequence(event.id()), static_cast<std::uint64_t>(time_us)};
}

FleetEventId FleetEventId::parse(std::string_view id) {
  std::string_view rest = id;
  const auto time_us = take_number(rest);
  const auto sequence = take_number(rest);
  if (!rest.empty() && is_worker_name(rest) && sequence > 0 && sequence < sequence_end &&
      time_us < time_end) {
    FleetEventId parsed{std::string(rest), static_cast<std::int64_t>(sequence), time_us};
    if (parsed.text() == id) return parsed;
  }
  throw Error(ErrorCode::invalid_argument, quote(id) + " is not the id of an event in a fleet");
}

std::string FleetEventId::text() const {
  return fmt::format("{0}{1}{2:x}{1}{3:x}", worker, separator, sequence, time_us);
}

void make_fleet_event(const std::string& worker, v1::Event& event) {
  const auto own_part = "/" + event.id() + "/";
  event.set_id(FleetEventId::of(worker, event).text());
  event.set_worker(worker);
  for (v1::EvidenceStatus& status : *event.mutable_evidence_status()) {
    status.set_path(absl::StrReplaceAll(status.path(), {{own_part, "/" + event.id() + "/"}}));
  }
}

std::string pack(const Positions& positions) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream out(&sink);
    out.WriteVarint32(format_version);
    out.WriteVarint64(positions.size());
    std::string_view before;
    for (const auto& [name, position] : positions) {
      const auto shared = static_cast<std::size_t>(std::ranges::mismatch(before, name).in2 - name.begin());
      out.WriteVarint64(shared);
      out.WriteVarint64(name.size() - shared);
      out.WriteString(name.substr(shared));
      out.WriteVarint64(static_cast<std::uint64_t>(position.sequence) << kind_bits |
                        static_cast<std::uint64_t>(position.kind));
      if (position.kind == Position::Kind::logged) {
        out.WriteLittleEndian64(position.mark);
      } else {
        out.WriteVarint64(position.mark);
      }
      before = name;
    }
  }
  return bytes;
}

Positions unpack(std::string_view bytes) {
  google::protobuf::io::ArrayInputStream source(bytes.data(), static_cast<int>(bytes.size()));
  CodedInputStream in(&source);
  std::uint64_t version = 0;
  std::uint64_t count = 0;
  if (!in.ReadVarint64(&version) || version != format_version || !in.ReadVarint64(&count) ||
      count > max_positions) {
    throw no_token();
  }
  Positions positions;
  for (std::string name; count > 0; --count) {
    if (!read_name(in, name) || positions.contains(name) || !read_position(in, positions[name]))
      throw no_token();
  }
  if (in.CurrentPosition() != std::ssize(bytes)) throw no_token();
  return positions;
}

std::string resume_token(const Positions& positions) {
  return absl::WebSafeBase64Escape(pack(positions));
}

Positions resume_positions(std::string_view token) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(std::string(token), &bytes)) throw no_token();
  return unpack(bytes);
}

}  // namespace ocelli::fleet
