#include <fmt/core.h>

#include "ocelli/v1/system.pb.h"
#include "service/cli/client.h"
#include "service/cli/command.h"
#include "service/cli/table.h"
#include "service/model/text.h"

namespace ocelli::cli {
namespace {

struct TestFlags {
  std::string receiver;
  std::string camera;
};

void list_receivers(const Client& client) {
  const auto system = connect(client)->call<v1::System>(v1::GetSystemRequest());
  if (!system.limited_to().empty())
    throw Error(ErrorCode::permission_denied,
                "a user who is limited to some cameras cannot see the receivers");
  Table table({"ID", "KIND", "STATE", ">DELIVERED", ">WAITING", ">SET ASIDE", ">MISSED", "PROBLEM"});
  std::vector<std::string> objects;
  for (const auto& sink : system.sinks()) {
    table.add({printable(sink.id()), printable(sink.kind()),
               sink.problem().empty() ? Cell("ok", Tone::good) : Cell("failing", Tone::bad),
               std::to_string(sink.delivered_events()), std::to_string(sink.undelivered_events()),
               std::to_string(sink.set_aside_events()), std::to_string(sink.missed_events()),
               printable(sink.problem())});
    objects.push_back(to_json(sink, JsonLayout::one_line));
    objects.back().pop_back();
  }
  if (client.json) return print(fmt::format("{{\"sinks\":[{}]}}\n", join(objects, ",")));
  print(system.sinks().empty()
            ? "There is no receiver. Add webhooks or mqtt to the service's configuration.\n"
            : table.text());
}

void test_receiver(const TestFlags& flags, const Client& client) {
  v1::TestReceiverRequest request;
  request.set_receiver(printable(flags.receiver));
  request.set_camera(printable(flags.camera));
  const auto reply = connect(client)->call<v1::TestReceiverResponse>(request);
  std::string text =
      fmt::format("Receiver {} took the test{} in {:.2f} s.\n", request.receiver(),
                  reply.worker().empty() ? "" : " from worker " + printable(reply.worker()), reply.seconds());
  if (!reply.picture_url().empty()) text += "Its picture: " + printable(reply.picture_url()) + "\n";
  for (const auto& warning : reply.warnings())
    text += fmt::format("{} {}\n", toned("Warning:", Tone::warning), printable(warning));
  show(client, reply, text);
}

}  // namespace

void add_receivers(const Command& program) {
  const auto receivers =
      program.add_client_command("receivers", "List and test webhooks and the MQTT broker");
  receivers.runs(list_receivers);
  receivers.add_client_command("list", "List the receivers, with their backlogs").runs(list_receivers);
  const auto test = receivers.add_client_command("test", "Send a receiver a test, whatever its filters");
  auto& flags = test.runs(test_receiver);
  test.text("ID", flags.receiver, "", "A webhook's id, or mqtt").required();
  test.text("--camera", flags.camera, "ID",
            "The camera whose latest picture it links to [any that it takes]");
}

}  // namespace ocelli::cli
