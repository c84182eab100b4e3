#include "service/tools/discovery/discovery.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>

#include "pipeline/capture/source.h"
#include "service/model/text.h"
#include "service/tools/discovery/onvif_streams.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Report = v1::DiscoveryReport;

constexpr std::size_t calls_at_once = 32;

// cam-192-0-2-10, with the port if there is one.
std::string id_of(const Url& service) {
  constexpr std::size_t longest = 54;  // leaves room for the prefix and the number of a view
  auto id = lower_case(service.host + (service.port == ":80" ? "" : service.port));
  std::erase_if(id, [](char c) { return c == '[' || c == ']'; });
  std::ranges::replace_if(id, [](char c) { return !absl::ascii_isalnum(c); }, '-');
  return "cam-" + id.substr(id.size() - std::min(id.size(), longest));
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
      const OnvifStream& offered = main_stream ? view.front() : substream(view);
      *camera.mutable_offered() = to_message(offered);
      if (const auto* const main = main_stream_for(offered, view)) *camera.mutable_main() = to_message(*main);
    }
  } catch (const Error& error) {
    common.set_problem(printable(error.what()));
    *report.add_cameras() = common;
  }
  return report;
}

}  // namespace

Url service_at(const std::string& host) {
  Url url(host.find("://") == std::string::npos ? "http://" + host : host);
  if (!url.web() || url.host.empty()) {
    throw Error(ErrorCode::invalid_argument, quote(host) + " is no HOST, HOST:PORT or http:// URL");
  }
  if (url.rest.size() <= 1) url.rest = "/onvif/device_service";
  return url;
}

Report describe_cameras(std::vector<Url> services, const Login& login, bool main_stream) {
  std::ranges::stable_sort(services, [](const Url& a, const Url& b) {
    return strverscmp(id_of(a).c_str(), id_of(b).c_str()) < 0;
  });
  // Each once, so that none sees a wrong password twice.
  services.erase(std::ranges::unique(services, {}, id_of).begin(), services.end());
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

std::vector<FlatSettings> importable(const Report& report, const std::string& user) {
  std::vector<FlatSettings> cameras;
  for (const auto& camera : report.cameras()) {
    if (!camera.has_offered()) continue;
    auto& settings = cameras.emplace_back(FlatSettings{{"id", {camera.id()}},
                                                       {"uri", {camera.offered().uri()}},
                                                       {"main_uri", {camera.main().uri()}},
                                                       {"user", {user}},
                                                       {"profile", {camera.offered().profile()}},
                                                       {"main_profile", {camera.main().profile()}},
                                                       {"labels.model", {camera.model()}}});
    std::erase_if(settings, [](const auto& setting) { return setting.second.text == ""; });
  }
  return cameras;
}

}  // namespace ocelli
