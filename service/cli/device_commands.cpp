#include <fmt/core.h>
#include <unistd.h>

#include "service/cli/client.h"
#include "service/cli/views.h"
#include "service/config/serve_options.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/tools/figures.h"
#include "service/tools/process.h"

namespace ocelli::cli {
namespace {

std::string name_of_device(const std::string& text) {
  return printable(text.starts_with(device_name("")) ? text : device_name(text));
}

template <typename Reply>
std::string capacity_reports(const Reply& reply) {
  std::vector<std::string> reports;
  for (const auto& device : reply.devices()) reports.push_back(capacity_report(device));
  if (reply.has_fleet()) reports.push_back(fleet_total(reply.fleet()));
  return join(reports, "\n");
}

class CapacityPrinter final : public Subscriber<v1::WatchCapacityResponse> {
 public:
  explicit CapacityPrinter(const Output& output) : json_(output.json) {}

  void subscribed() override {}
  bool send(const v1::WatchCapacityResponse& reply) override {
    constexpr const char* clear_screen = "\x1b[H\x1b[2J";
    print(json_ ? to_json(reply, JsonLayout::one_line)
                : fmt::format("{}{} {}\n\n{}\n", isatty(STDOUT_FILENO) != 0 ? clear_screen : "",
                              time_text(reply.time()), zone_text(), capacity_reports(reply)));
    return true;
  }
  bool gone() override { return stop_requested(); }

 private:
  bool json_;
};

}  // namespace

void show_capacity(const CapacityFlags& flags, const Client& client) {
  v1::WatchCapacityRequest request;
  auto& query = *request.mutable_query();
  query.set_profile(flags.profile);
  if (!flags.settings.empty()) *query.mutable_analysis() = read_settings(flags.settings);
  if (!flags.decoder.empty()) set_enum(query, "decoder", flags.decoder);
  const auto api = connect(client);
  if (!flags.watch) {
    const auto response = api->get_capacity(query);
    return show(client, response, capacity_reports(response));
  }
  if (flags.interval_seconds) request.set_interval_seconds(*flags.interval_seconds);
  CapacityPrinter printer(client);
  stop_on_signal();
  api->watch_capacity(request, printer);
}

void list_devices(const Client& client) {
  // The same devices as ListDevices gives, and with them a fleet's total.
  const auto capacity = connect(client)->get_capacity({});
  v1::ListDevicesResponse list;
  *list.mutable_devices() = capacity.devices();
  show(client, list, device_table(list) + (capacity.has_fleet() ? "\n" + fleet_total(capacity.fleet()) : ""));
}

void drain_device(const std::string& device, const Client& client) {
  v1::DrainDeviceRequest request;
  request.set_name(name_of_device(device));
  const auto reply = connect(client)->drain_device(request);
  auto text = fmt::format("Device {} is draining: {} moved.\n", device_id(request.name()),
                          counted(reply.moved_cameras_size(), "camera"));
  const std::vector<std::string> remaining(reply.remaining_cameras().begin(),
                                           reply.remaining_cameras().end());
  if (!remaining.empty()) {
    text += "Still on it, as they are pinned or have no room elsewhere: " + join(remaining, ", ") + ".\n";
  }
  show(client, reply, text);
}

void undrain_device(const std::string& device, const Client& client) {
  v1::UndrainDeviceRequest request;
  request.set_name(name_of_device(device));
  const auto reply = connect(client)->undrain_device(request);
  show(client, reply, fmt::format("Device {} takes cameras.\n", device_id(reply.name())));
}

}  // namespace ocelli::cli
