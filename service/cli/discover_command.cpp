#include "service/cli/discover_command.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <future>

#include "ocelli/v1/inventory.pb.h"
#include "pipeline/base/text_file.h"
#include "pipeline/capture/source.h"
#include "service/model/json.h"
#include "service/model/text.h"
#include "service/tools/discovery/onvif_streams.h"
#include "service/tools/discovery/probe.h"
#include "service/tools/figures.h"
#include "service/tools/inventory/camera_file.h"
#include "service/tools/output.h"
#include "service/tools/table.h"

namespace ocelli::cli {
namespace {

using Report = v1::DiscoveryReport;

constexpr std::size_t calls_at_once = 32;

Url service_at(const std::string& host) {
  Url url(host.find("://") == std::string::npos ? "http://" + host : host);
  if (!url.web() || url.host.empty()) throw UsageError(quote(host) + " is no HOST, HOST:PORT or http:// URL");
  if (url.rest.size() <= 1) url.rest = "/onvif/device_service";
  return url;
}

// cam-192-0-2-10, with the port if there is one.
std::string id_of(const Url& service) {
  constexpr std::size_t longest = 54;  // leaves room for the prefix and the number of a view
  auto id = lower_case(service.host + (service.port == ":80" ? "" : service.port));
  std::erase_if(id, [](char c) { return c == '[' || c == ']'; });
  std::ranges::replace_if(id, [](char c) { return !absl::ascii_isalnum(c); }, '-');
  return "cam-" + id.substr(id.size() - std::min(id.size(), longest));
}

// Each once, so that none sees a wrong password twice.
std::vector<Url> find_services(const DiscoverFlags& flags) {
  std::vector<Url> services;
  std::ranges::transform(flags.hosts, std::back_inserter(services), service_at);
  if (services.empty()) {
    services =
        probe_for_cameras(Address::parse(flags.probe, "--probe"), flags.from, Seconds(flags.wait_seconds));
  }
  std::ranges::stable_sort(services, [](const Url& a, const Url& b) {
    return strverscmp(id_of(a).c_str(), id_of(b).c_str()) < 0;
  });
  services.erase(std::ranges::unique(services, {}, id_of).begin(), services.end());
  return services;
}

Report::Stream to_message(const OnvifStream& stream) {
  Report::Stream message;
  message.set_name(stream.name);
  message.set_uri(redact_uri(stream.uri));
  if (stream.described) message.set_profile(to_string(stream.profile));
  return message;
}

Report ask(const Url& service, const Login& login, bool main_stream) {
  Report report;
  Report::Camera common;
  common.set_id(id_of(service));
  common.set_address(printable(service.text()));
  try {
    const auto device = describe_device(service, login);
    common.set_model(device.model);
    for (const auto& view : device.views) {
      auto& camera = *report.add_cameras() = common;
      if (device.views.size() > 1) camera.set_id(fmt::format("{}.{}", common.id(), report.cameras_size()));
      for (const auto& stream : view) *camera.add_streams() = to_message(stream);
      *camera.mutable_offered() = to_message(main_stream ? view.front() : substream(view));
    }
  } catch (const Error& error) {
    common.set_problem(printable(error.what()));
    *report.add_cameras() = common;
  }
  return report;
}

Report ask_all(const std::vector<Url>& services, const Login& login, bool main_stream) {
  std::vector<Report> answers(services.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> callers(std::min(calls_at_once, services.size()));
  for (auto& caller : callers) {
    caller = std::async(std::launch::async, [&] {
      for (auto i = next++; i < services.size(); i = next++)
        answers[i] = ask(services[i], login, main_stream);
    });
  }
  for (auto& caller : callers) caller.get();
  Report report;
  for (const auto& answer : answers) report.MergeFrom(answer);
  return report;
}

std::string table_of(const Report& report) {
  Table table({"ID", "MODEL", "OFFERED", "URI", "ALSO", "PROBLEM"});
  for (const auto& camera : report.cameras()) {
    std::vector<std::string> others;
    for (const auto& stream : camera.streams()) {
      if (stream.uri() == camera.offered().uri()) continue;
      others.push_back(stream.profile().empty() ? stream.name() : stream.profile());
    }
    table.add({camera.id(),
               camera.model(),
               camera.offered().profile(),
               camera.offered().uri(),
               join(others, ", "),
               {camera.problem(), Tone::bad}});
  }
  return table.text();
}

std::vector<FlatSettings> importable(const Report& report, const std::string& user) {
  std::vector<FlatSettings> cameras;
  for (const auto& camera : report.cameras()) {
    if (!camera.has_offered()) continue;
    auto& settings = cameras.emplace_back(FlatSettings{{"id", {camera.id()}},
                                                       {"uri", {camera.offered().uri()}},
                                                       {"user", {user}},
                                                       {"profile", {camera.offered().profile()}},
                                                       {"labels.model", {camera.model()}}});
    std::erase_if(settings, [](const auto& setting) { return setting.second.text == ""; });
  }
  return cameras;
}

}  // namespace

void discover(const DiscoverFlags& flags, const Output& output) {
  if (flags.output == "-" && output.json) throw UsageError("--json and --output - both need standard output");
  if (std::isnan(flags.wait_seconds) || flags.wait_seconds <= 0 || flags.wait_seconds > 600) {
    throw UsageError("--wait must be above 0 and at most 600");
  }
  const Login login{flags.user, flags.password_file.empty() ? "" : read_password_file(flags.password_file)};
  const auto services = find_services(flags);
  if (services.empty()) {
    throw Error(ErrorCode::not_found,
                "no camera answered the probe, which reaches one network and passes no router: choose the "
                "network with --from, or name the cameras' hosts");
  }
  const auto report = ask_all(services, login, flags.stream == "main");
  const auto cameras = importable(report, flags.user);
  if (flags.output != "-") {
    print(output.json ? to_json(report, JsonLayout::indented) : table_of(report));
  } else {
    for (const auto& camera : report.cameras()) {
      if (!camera.has_offered()) remark(fmt::format("ocelli: {}: {}", camera.address(), camera.problem()));
    }
  }
  if (cameras.empty()) throw Error(ErrorCode::unavailable, "no camera gave the address of a stream");
  if (flags.output.empty()) return;
  CameraFile{flags.output}.write(cameras);
  if (flags.output == "-") return;
  remark(fmt::format("Wrote {}. To add them: ocelli cameras import {}{}", counted(cameras.size(), "camera"),
                     flags.output,
                     flags.password_file.empty() ? "" : " --password-file " + flags.password_file));
}

}  // namespace ocelli::cli
