// What comes back from those who get events: a link that is followed, a broker's command, a push service's
// reply.
#include "service/model/text.h"
#include "service/outputs/links/link.h"
#include "service/outputs/links/link_options.h"
#include "service/outputs/sinks/mqtt_commands.h"
#include "service/outputs/sinks/ntfy.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

void read_link(const std::string& input) {
  const auto parts = split(input, "?");
  const auto link = ShownLink::parse(parts[0], parts.size() > 1 ? parts[1] : "");
  require(link.signature("a key that no seed has") != link.claimed_signature);
  require(link.address("key").starts_with(parts[0] + "?"));
}

void read_public_url(const std::string& input) {
  const auto url = PublicUrl::parse(input);
  require(!url.host.empty() && url.text.find_first_of("?#@\" \r\n") == std::string::npos);
  require(PublicUrl::parse(url.text).prefix == url.prefix);
}

const Target links("links", {read_link, read_public_url});

void read_arming_command(const std::string& input) {
  const auto parts = split(input, "\n");
  const auto request = read_command("ocelli", {parts[0], parts.size() > 1 ? parts[1] : ""}, {});
  require(request.cameras_size() + request.labels_size() == 1 && !request.all());
  require(request.arming().mode() != v1::Arming::MODE_UNSPECIFIED && request.arming().until().seconds() >= 0);
}

void read_complaint(const std::string& input) {
  const auto complaint = ntfy_complaint(input);
  require(printable(complaint) == complaint);
}

const Target receivers("receivers", {read_arming_command, read_complaint});

}  // namespace
}  // namespace ocelli::fuzz
