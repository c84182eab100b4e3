// What a camera says in an RTSP session, outside its RTP payloads.
#include <algorithm>

#include "pipeline/capture/rtsp/description.h"
#include "pipeline/capture/rtsp/login.h"
#include "pipeline/capture/rtsp/message_reader.h"
#include "pipeline/capture/rtsp/mikey.h"
#include "pipeline/capture/rtsp/reorder_buffer.h"
#include "pipeline/capture/rtsp/rtcp.h"
#include "pipeline/capture/rtsp/srtp_key.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

using namespace rtsp;

// Or a camera could write our requests.
void require_one_line(std::string_view text) {
  require(text.find_first_of("\r\n") == text.npos);
}

// In pieces, as it would come.
void read_items(const std::string& input, const std::function<void(const MessageReader::Item&)>& on_item) {
  MessageReader reader;
  std::vector<char> unread;
  const std::size_t step = 1 + input.size() % 1500;
  for (std::size_t at = 0; at < input.size(); at += step) {
    const std::string piece = input.substr(at, step);
    unread.insert(unread.end(), piece.begin(), piece.end());
    std::string_view rest(unread.data(), unread.size());
    for (auto item = reader.next(rest); item.index() != 0; item = reader.next(rest)) on_item(item);
    require(rest.size() <= MessageReader::max_unread_bytes);
    unread = {rest.begin(), rest.end()};
  }
}

void read_replies(const std::string& input) {
  Login login("user", "password");
  read_items(input, [&](const MessageReader::Item& item) {
    const auto* reply = std::get_if<Message>(&item);
    if (!reply) return;
    for (const auto& [name, value] : reply->headers) require_one_line(value);
    require(numeric_parameter(reply->header("transport"), "interleaved", 255).value_or(0) <= 255);
    login.should_retry(*reply);
    require_one_line(login.sign("DESCRIBE", "rtsp://192.0.2.10/stream"));
  });
}

void read_packets(const std::string& input) {
  Rtcp rtcp(1);
  Instant now;
  ReorderBuffer reorder([&](Packet packet, Instant) { rtcp.count(packet); });
  read_items(input, [&](const MessageReader::Item& item) {
    const auto* frame = std::get_if<InterleavedFrame>(&item);
    if (!frame) return;
    now += ReorderBuffer::patience / 4;
    if (is_rtp(frame->packet)) reorder.push(frame->packet, now);
    reorder.expire(now);
    rtcp.hear(frame->packet, now);
    require(is_rtcp(rtcp.keyframe_request(now)));
  });
}

void read_description(const std::string& input) {
  const std::string uri = "rtsp://192.0.2.10/stream?channel=1";
  Description description = parse_description(input);
  const std::string base = base_uri(uri, "", description.control);
  for (MediaSection& section : description.sections) {
    const auto uris = track_uris(uri, base, section.control);
    require(!uris.empty());
    std::ranges::for_each(uris, require_one_line);
    key_from_crypto(section.track.attributes["crypto"]);
  }
}

void read_key(const std::string& input) {
  read_mikey(input);
}

const Target rtsp_replies("rtsp_replies", {read_replies, read_packets, read_description, read_key});

}  // namespace
}  // namespace ocelli::fuzz
