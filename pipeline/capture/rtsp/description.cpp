#include "pipeline/capture/rtsp/description.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>

#include "pipeline/capture/rtp/packet.h"
#include "pipeline/capture/rtsp/message.h"

namespace ocelli::rtsp {
namespace {

constexpr std::size_t npos = std::string::npos;
constexpr std::size_t max_sections = 32;
constexpr std::size_t max_attributes = 64;
constexpr int max_payload_type = 127;

std::string after(const std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  return at == npos ? "" : printable(std::string_view(text).substr(at + 1));
}

RtpFormat& format_of(TrackDescription& track, int payload_type) {
  const auto found = std::ranges::find(track.formats, payload_type, &RtpFormat::payload_type);
  return found != track.formats.end() ? *found : track.formats.emplace_back(RtpFormat{payload_type});
}

MediaSection read_media(const std::string& value) {
  const std::vector<std::string> words = absl::StrSplit(absl::AsciiStrToLower(value), ' ', absl::SkipEmpty());
  MediaSection section{.media = words.empty() ? "" : words[0], .profile = words.size() > 2 ? words[2] : ""};
  for (std::size_t i = 3; i < words.size(); ++i) {
    if (const auto type = leading_number(words[i], max_payload_type)) format_of(section.track, *type);
  }
  return section;
}

void read_attribute(MediaSection& section, const std::string& attribute) {
  const std::string name = absl::AsciiStrToLower(printable(attribute.substr(0, attribute.find(':'))));
  const std::string value = after(attribute, ':');
  const auto type = leading_number(value, max_payload_type);
  auto& attributes = section.track.attributes;
  if (name == "control") {
    section.control = value;
  } else if (name == "rtpmap" && type) {
    RtpFormat& format = format_of(section.track, *type);
    const std::string encoding = after(value, ' ');
    format.encoding = printable(encoding.substr(0, encoding.find('/')));
    format.clock_rate = leading_number(after(encoding, '/'), 1'000'000'000).value_or(0);
  } else if (name == "fmtp" && type) {
    std::string& parameters = format_of(section.track, *type).parameters;
    parameters.append(parameters.empty() ? "" : ";").append(after(value, ' '));
  } else if (attributes.size() < max_attributes && !(name == "crypto" && attributes.contains(name))) {
    attributes[name] = value;
  }
}

// The m= line, the rtpmap and the fmtp of a track's only format need not agree on its number.
void share_only_encoding(TrackDescription& track) {
  const auto is_named = [](const RtpFormat& format) { return !format.encoding.empty(); };
  if (std::ranges::count_if(track.formats, is_named) != 1) return;
  RtpFormat only = *std::ranges::find_if(track.formats, is_named);
  for (const RtpFormat& format : track.formats) {
    if (only.parameters.empty()) only.parameters = format.parameters;
  }
  for (RtpFormat& format : track.formats) {
    if (!is_named(format) && format.payload_type < rtp::first_dynamic_type) continue;
    only.payload_type = format.payload_type;
    format = only;
  }
}

bool is_absolute(std::string_view uri) {
  const std::size_t at = uri.find("://");
  return at != npos && at == uri.find_first_of(":/?=");
}

// Up to the path.
std::string root_of(const std::string& uri) {
  return uri.substr(0, uri.find_first_of("/?", uri.find("://") + 3));
}

std::string below(const std::string& uri, const std::string& control) {
  return uri.ends_with('/') ? uri + control : uri + '/' + control;
}

}  // namespace

Description parse_description(std::string_view text) {
  MediaSection session;
  std::vector<MediaSection> sections;
  for (const absl::string_view raw : absl::StrSplit(absl::string_view(text.data(), text.size()),
                                                    absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    const std::string line = printable({raw.data(), raw.size()});
    const std::string kind = absl::AsciiStrToLower(printable(line.substr(0, line.find('='))));
    if (kind == "m" && sections.size() == max_sections) break;
    if (kind == "m") sections.push_back(read_media(after(line, '=')));
    if (kind == "a") read_attribute(sections.empty() ? session : sections.back(), after(line, '='));
  }
  for (MediaSection& section : sections) {
    share_only_encoding(section.track);
    for (const char* name : {"key-mgmt", "crypto"}) {
      const auto key = session.track.attributes.find(name);
      if (key != session.track.attributes.end()) section.track.attributes.insert(*key);
    }
  }
  return {std::move(session.control), std::move(sections)};
}

std::string base_uri(const std::string& described, std::string_view content_base, std::string_view control) {
  if (is_absolute(control)) return std::string(control);
  if (is_absolute(content_base)) return std::string(content_base);
  return content_base.starts_with('/') ? root_of(described).append(content_base) : described;
}

std::vector<std::string> track_uris(const std::string& described, const std::string& base,
                                    const std::string& control) {
  std::vector<std::string> uris;
  const auto add = [&](std::string uri) {
    if (std::ranges::find(uris, uri) == uris.end()) uris.push_back(std::move(uri));
  };
  if (is_absolute(control)) {
    add(control);
    add(root_of(described) + control.substr(root_of(control).size()));  // it may not know its own address
    return uris;
  }
  for (const std::string& uri : {base, described}) {
    if (control.empty() || control == "*") {
      add(uri);
      continue;
    }
    if (control.starts_with('/')) add(root_of(uri) + control);
    if (control.starts_with('/') || control.starts_with('?')) add(uri + control);
    // Behind the query too, which often names a recorder's channel.
    add(below(uri, control));
    const std::string path = uri.substr(0, uri.find('?'));
    add(below(path, control) + uri.substr(path.size()));
    // As a link is resolved, which is what the standard says.
    if (path != root_of(path)) add(path.substr(0, path.rfind('/') + 1) + control);
  }
  return uris;
}

}  // namespace ocelli::rtsp
