#include "service/transport/http/evidence_address.h"

#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <fmt/core.h>
#include <glib.h>

#include <algorithm>

#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// A plus stays a plus, as it is in a time's offset.
std::string unescaped(const std::string& text) {
  const std::unique_ptr<char, decltype(&g_free)> plain(g_uri_unescape_string(text.c_str(), nullptr), &g_free);
  if (!plain) throw Error(ErrorCode::invalid_argument, "the address has a % that starts no escape");
  return plain.get();
}

}  // namespace

std::map<std::string, std::string> read_query(const std::string& query,
                                              const std::vector<std::string>& known) {
  std::map<std::string, std::string> values;
  for (const auto part : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(part, absl::MaxSplits('=', 1));
    // It is not quoted, as it may be a token that someone tried to send this way.
    if (std::ranges::count(known, pair.first) == 0) {
      throw Error(ErrorCode::invalid_argument, "this address takes only the parameters " + join(known, ", "));
    }
    if (!values.emplace(pair.first, unescaped(pair.second)).second) {
      throw Error(ErrorCode::invalid_argument, pair.first + " is given twice");
    }
  }
  return values;
}

EvidenceAddress::EvidenceAddress(const std::string& path, const std::string& query) {
  const std::vector<std::string> parts =
      absl::StrSplit(path.starts_with(evidence_prefix) ? path.substr(evidence_prefix.size()) : "", '/');
  std::vector<std::string> known = {"h264", "download", "version", "tab"};
  if (parts.size() == 2 && (parts[1] == "picture" || parts[1] == "clip")) {
    id_ = printable(parts[0]);
    kind_ = parts[1] == "clip" ? v1::Evidence::CLIP : v1::Evidence::PICTURE;
  } else if (parts.size() == 3 && parts[0] == "cameras" && parts[2] == "video") {
    id_ = printable(parts[1]);
    known.insert(known.begin(), {"from", "to"});
  } else {
    throw Error(
        ErrorCode::not_found,
        fmt::format("there is no {}; evidence is at /evidence/EVENT_ID/picture, /evidence/EVENT_ID/clip "
                    "and /evidence/cameras/ID/video?from=TIME&to=TIME",
                    quote(path)));
  }
  query_ = read_query(query, known);
}

const Method& EvidenceAddress::method() const {
  return kind_ == v1::Evidence::KIND_UNSPECIFIED ? method_of(v1::ExportVideoRequest())
                                                 : method_of(v1::ReadEvidenceRequest());
}

void EvidenceAddress::fill(const v1::ByteRange& range, Message& request) const {
  if (auto* read = dynamic_cast<v1::ReadEvidenceRequest*>(&request)) {
    read->set_event_id(id_);
    read->set_kind(kind_);
    read->set_h264(flag("h264"));
    *read->mutable_range() = range;
    return;
  }
  auto& video = dynamic_cast<v1::ExportVideoRequest&>(request);
  video.set_name(camera_name(id_));
  *video.mutable_start_time() = time("from");
  *video.mutable_end_time() = time("to");
  video.set_h264(flag("h264"));
  *video.mutable_range() = range;
}

std::string EvidenceAddress::text(const std::string& name) const {
  const auto found = query_.find(name);
  return found != query_.end() ? found->second : "";
}

bool EvidenceAddress::flag(const std::string& name) const {
  if (!query_.contains(name) || text(name) == "0") return false;
  if (text(name) == "1") return true;
  throw Error(ErrorCode::invalid_argument, fmt::format("{} must be 1 or 0, not {}", name, quote(text(name))));
}

google::protobuf::Timestamp EvidenceAddress::time(const std::string& name) const {
  if (absl::Time read; absl::ParseTime(absl::RFC3339_full, text(name), &read, nullptr)) {
    return to_message(absl::ToChronoTime(read));
  }
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("{} must be a time such as 2026-03-01T08:30:00Z or 2026-03-01T09:30:00+01:00, not {}", name,
                  quote(text(name))));
}

}  // namespace ocelli
