#include "pipeline/capture/rtsp/negotiation.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "pipeline/capture/rtsp/setback.h"

namespace ocelli::rtsp {
namespace {

using Fault = TransportChoice::Fault;

constexpr int unsupported_transport = 461;
constexpr std::size_t max_videos_tried = 4;

// Whether the same request may yet be granted in another form.
bool may_rephrase(const Message& refusal) {
  constexpr std::array final_statuses = {403, 453, unsupported_transport, 503};
  return std::ranges::find(final_statuses, refusal.status) == final_statuses.end();
}

// Not every camera knows the status for a transport that it lacks.
Setback setback_of(const Dialogue& dialogue, const Message& refusal) {
  const bool refused = may_rephrase(refusal) || refusal.status == unsupported_transport;
  return Setback(dialogue.refusal(refusal), refused ? Fault::refused : Fault::unclear);
}

std::string attribute(const MediaSection& section, const std::string& name) {
  const auto found = section.track.attributes.find(name);
  return found == section.track.attributes.end() ? "" : found->second;
}

// The sections that we can play, in order. MPEG-TS is not always called video.
std::vector<std::size_t> videos_in(const Description& description) {
  std::vector<std::size_t> playable;
  std::vector<TrackDescription> offered;
  for (const bool video : {true, false}) {
    for (std::size_t i = 0; i < description.sections.size(); ++i) {
      const MediaSection& section = description.sections[i];
      if ((section.media == "video") != video || section.media == "audio") continue;
      if (video) offered.push_back(section.track);
      if (playable.size() < max_videos_tried && RtpTrack::takes(section.track)) playable.push_back(i);
    }
    if (!playable.empty()) return playable;
  }
  throw Setback(RtpTrack::refusal(offered));
}

std::string tcp_transport(std::string_view profile, int channel) {
  return fmt::format("Transport: {}/TCP;unicast;interleaved={}-{}\r\n", profile, channel, channel + 1);
}

std::string udp_transport(std::string_view profile, const UdpPorts& ports) {
  const int port = ports.first_port();
  return fmt::format("Transport: {};unicast;client_port={}-{}\r\n", profile, port, port + 1);
}

// The reply may leave out any parameter, or grant another transport than was asked for. The addresses that it
// names are ignored, or a camera could have us send to any host or join any group.
void adopt_transport(Agreement& agreement, const std::string& granted) {
  const auto names = [&](const char* word) { return absl::StrContains(granted, word); };
  const bool tcp = names("/tcp") || names("interleaved");
  const bool udp = !tcp && (names("/udp") || names("_port"));
  if (!tcp && names("multicast") && !names("client_port")) {
    throw Setback({CameraState::offline, "the camera offers only multicast"}, Fault::refused);
  }
  if (udp && !agreement.udp) {
    throw Setback({CameraState::offline, "the camera grants only UDP"}, Fault::refused);
  }
  if (tcp) agreement.udp.reset();
  agreement.channel = numeric_parameter(granted, "interleaved", 255).value_or(0);
  const int port = numeric_parameter(granted, "server_port", 65534).value_or(0);
  if (agreement.udp && port > 0) agreement.udp->open_way_to(port);
}

// Returns the refusal, if there is one.
std::optional<Message> try_set_up(Dialogue& dialogue, Agreement& agreement, std::uint32_t ssrc) {
  const MediaSection& section = agreement.description.sections.at(agreement.section);
  const bool secure = absl::StrContains(section.profile, "savp");
  const std::string_view profile = secure ? "RTP/SAVP" : "RTP/AVP";
  std::string headers = agreement.udp ? udp_transport(profile, *agreement.udp) : tcp_transport(profile, 0);
  std::optional<SrtpKey> key = key_from_crypto(attribute(section, "crypto"));
  std::optional<SrtpKey> ours;
  if (secure && !key) {
    ours = random_key();
    headers += fmt::format("KeyMgmt: {}\r\n", key_management(*ours, ssrc, agreement.track_uri));
  }

  Message reply = dialogue.request("SETUP", agreement.track_uri, headers);
  if (!reply.ok()) return reply;
  const std::string granted = absl::AsciiStrToLower(std::string(reply.header("transport")));
  adopt_transport(agreement, granted);
  dialogue.expect_channel(agreement.channel);

  if (ours && !granted.starts_with("rtp/avp")) {
    key = key_from_mikey(reply.header("keymgmt"));
    if (!key) key = key_from_mikey(attribute(section, "key-mgmt"));
    if (!key) throw Setback({CameraState::offline, "the camera encrypts its video, and gives no usable key"});
  }
  if (key) {
    if (!ours) ours = SrtpKey{gst::Owner<GstCaps>(gst_caps_copy(key->caps.get()))};
    agreement.srtp = std::make_unique<Srtp>(std::move(*key), *ours);
  }
  return std::nullopt;
}

// Those before `end`, but for the video.
bool set_up_tracks(Dialogue& dialogue, Agreement& agreement, std::size_t end) {
  bool any = false;
  int channel = 0;
  for (std::size_t i = 0; i < end; ++i) {
    if (i == agreement.section) continue;
    do channel += 2;
    while (channel == agreement.channel);
    if (agreement.udp && !agreement.unread_udp) {
      agreement.unread_udp = std::make_unique<UdpPorts>(dialogue.socket(), nullptr);
    }
    const std::string transport =
        agreement.udp ? udp_transport("RTP/AVP", *agreement.unread_udp) : tcp_transport("RTP/AVP", channel);
    const auto uris =
        track_uris(dialogue.source().uri, agreement.base_uri, agreement.description.sections[i].control);
    if (dialogue.request("SETUP", uris.front(), transport).ok()) any = true;
  }
  return any;
}

}  // namespace

Agreement set_up(Dialogue& dialogue, const CaptureOptions& options, std::uint32_t ssrc) try {
  const std::string& uri = dialogue.source().uri;
  Agreement agreement;
  // A camera that refuses this may still play.
  const std::string methods = absl::AsciiStrToUpper(dialogue.request("OPTIONS", uri).list("public"));
  agreement.offers_get_parameter = absl::StrContains(methods, "GET_PARAMETER");

  const Message described = dialogue.request("DESCRIBE", uri, "Accept: application/sdp\r\n");
  if (!described.ok()) throw Setback(dialogue.refusal(described));
  agreement.description = parse_description(described.body);
  const std::string_view content_base = described.header("content-base");
  agreement.base_uri =
      base_uri(uri, content_base.empty() ? described.header("content-location") : content_base,
               agreement.description.control);
  const std::vector<std::size_t> videos = videos_in(agreement.description);

  if (dialogue.source().transport == RtspTransport::udp) {
    agreement.udp = std::make_unique<UdpPorts>(dialogue.socket(), options.networks);
  }
  std::optional<Message> first_refusal;
  for (const std::size_t video : videos) {
    agreement.section = video;
    for (const auto& each :
         track_uris(uri, agreement.base_uri, agreement.description.sections[video].control)) {
      agreement.track_uri = each;
      const std::optional<Message> refusal = try_set_up(dialogue, agreement, ssrc);
      if (!refusal) return agreement;
      if (!may_rephrase(*refusal)) throw setback_of(dialogue, *refusal);
      if (!first_refusal) first_refusal = refusal;
    }
  }
  // Some take tracks only in the order of their description.
  agreement.section = videos.front();
  agreement.track_uri =
      track_uris(uri, agreement.base_uri, agreement.description.sections[agreement.section].control).front();
  if (set_up_tracks(dialogue, agreement, agreement.section) && !try_set_up(dialogue, agreement, ssrc)) {
    return agreement;
  }
  throw setback_of(dialogue, *first_refusal);
} catch (const Setback&) {
  // A session over UDP outlives its connection, and a camera has only a few.
  if (dialogue.has_session()) dialogue.send("TEARDOWN", dialogue.source().uri);
  throw;
}

bool set_up_other_tracks(Dialogue& dialogue, Agreement& agreement) {
  return set_up_tracks(dialogue, agreement, agreement.description.sections.size());
}

std::string play(Dialogue& dialogue, Agreement& agreement, const std::function<bool()>& has_video) {
  const std::string from_start = "Range: npt=0.000-\r\n";
  const Message first = dialogue.request("PLAY", agreement.base_uri, from_start, has_video);
  if (first.ok()) return agreement.base_uri;

  if (may_rephrase(first)) {
    for (const std::string& uri : {agreement.base_uri, agreement.track_uri, dialogue.source().uri}) {
      if (dialogue.request("PLAY", uri, "", has_video).ok()) return uri;
    }
    if (set_up_other_tracks(dialogue, agreement) &&
        dialogue.request("PLAY", agreement.base_uri, from_start, has_video).ok()) {
      return agreement.base_uri;
    }
  }
  throw setback_of(dialogue, first);
}

}  // namespace ocelli::rtsp
