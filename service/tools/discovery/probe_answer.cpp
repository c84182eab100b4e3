#include "service/tools/discovery/probe_answer.h"

#include <absl/strings/str_split.h>

#include <optional>

#include "service/tools/discovery/xml.h"

namespace ocelli {
namespace {

// Only the host that answered is ever called. A camera may list addresses that it no longer has, and an
// answer must not be able to send the login elsewhere. HTTP comes first, as cameras sign their own
// certificates.
std::optional<Url> service_of(const std::string& addresses, const std::string& sender) {
  const auto rank = [&](const Url& url) { return std::pair(url.host == sender, url.scheme == "http"); };
  std::optional<Url> best;
  for (const std::string& text : std::vector<std::string>(absl::StrSplit(addresses, ' '))) {
    if (const Url url(text); url.web() && (!best || rank(url) > rank(*best))) best = url;
  }
  if (best) best->host = sender;
  return best;
}

}  // namespace

std::vector<Url> cameras_in_answer(std::string_view datagram, const std::string& sender,
                                   const std::string& id) {
  pugi::xml_document answer;
  if (!answer.load_buffer(datagram.data(), datagram.size()) || xml::text(answer, "RelatesTo") != id)
    return {};
  std::vector<Url> services;
  for (const auto match : xml::find_all(answer, "ProbeMatch")) {
    // Printers and computers answer too, though the probe asks for cameras.
    const auto about = xml::text(match, "Types") + xml::text(match, "Scopes");
    if (about.find("NetworkVideoTransmitter") == about.npos && about.find("onvif://") == about.npos) continue;
    if (const auto service = service_of(xml::text(match, "XAddrs"), sender)) services.push_back(*service);
  }
  return services;
}

}  // namespace ocelli
