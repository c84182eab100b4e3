#include "service/outputs/links/link.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <charconv>
#include <vector>

#include "service/model/hmac.h"
#include "service/outputs/evidence/evidence_file.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// Some apps choose a viewer by the ending.
const char* file_name(v1::Evidence::Kind kind) {
  return kind == v1::Evidence::CLIP ? "clip.mp4" : "picture.jpg";
}

}  // namespace

std::string dated_id(const v1::Event& event) {
  return fmt::format("{}_{:x}", event.id(), evidence_key(event).time_us);
}

UtcTime Link::event_time() const {
  std::int64_t time_us = 0;
  std::from_chars(event.data() + (event.rfind('_') + 1), event.data() + event.size(), time_us, 16);
  return from_us(time_us);
}

// Hexadecimal, as an app that finds links in text may drop a '-' or '_' at the end.
std::string Link::signature(std::string_view key) const {
  constexpr std::size_t bytes = 20;
  return absl::BytesToHexString(
      hmac_sha256(key, fmt::format("ocelli link {} {} {}", file_name(kind), expires_s, event))
          .substr(0, bytes));
}

std::string Link::address(std::string_view key) const {
  return fmt::format("{}{}/{}?expires={}&signature={}", link_prefix, event, file_name(kind), expires_s,
                     signature(key));
}

ShownLink ShownLink::parse(std::string_view path, std::string_view query) {
  ShownLink link;
  const std::vector<std::string> pairs = absl::StrSplit(std::string(query), '&', absl::SkipEmpty());
  for (const std::string& pair : pairs)
    link.parameters.insert(
        std::pair<std::string, std::string>(absl::StrSplit(pair, absl::MaxSplits('=', 1))));
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(path.starts_with(link_prefix) ? path.substr(link_prefix.size()) : ""), '/');
  if (parts.back() == file_name(v1::Evidence::CLIP)) link.kind = v1::Evidence::CLIP;
  link.event = parts.front();
  link.claimed_signature = link.parameters["signature"];
  if (parts.size() != 2 || parts.back() != file_name(link.kind) || link.claimed_signature.empty() ||
      !absl::SimpleAtoi(link.parameters["expires"], &link.expires_s)) {
    throw Error(ErrorCode::invalid_argument, "this link is not valid: a part of it is missing or changed");
  }
  return link;
}

}  // namespace ocelli
