#include "service/tools/doctor/doctor.h"

#include <algorithm>

#include "pipeline/base/curl_options.h"
#include "service/config/serve_options.h"
#include "service/model/text.h"
#include "service/tools/doctor/check.h"

namespace ocelli {
namespace {

using Verdict = Check::Verdict;

// Where the file is bad, the rest is checked with the defaults.
ServeOptions options_of(const DoctorOptions& given, std::vector<Check>& checks) {
  const auto overridden = [&](v1::Config config) {
    if (!given.state.empty()) config.set_state(given.state);
    if (!given.model.empty()) config.set_model(given.model);
    if (!given.device.empty()) {
      config.clear_device();
      config.add_device(given.device);
    }
    return to_options(config);
  };
  if (given.config.empty()) return overridden({});
  try {
    v1::Config config;
    const auto origin = read_config(given.config, config);
    auto options = origin.blame([&] { return overridden(config); });
    checks.push_back({"configuration", Verdict::ok, given.config + " is valid"});
    return options;
  } catch (const Error& error) {
    checks.push_back({"configuration", Verdict::failed, error.what(), "correct the file"});
    return overridden({});
  }
}

v1::DoctorReport report_of(const std::vector<Check>& checks) {
  v1::DoctorReport report;
  report.set_healthy(std::ranges::count(checks, Verdict::failed, &Check::verdict) == 0);
  for (const auto& check : checks) {
    auto& entry = *report.add_checks();
    entry.set_name(check.name);
    entry.set_verdict(static_cast<v1::DoctorReport::Verdict>(static_cast<int>(check.verdict) + 1));
    entry.set_detail(printable(check.detail));
    entry.set_fix(printable(check.fix));
  }
  return report;
}

std::size_t keep_start(char* bytes, std::size_t /*one*/, std::size_t size, void* reply) {
  constexpr std::size_t enough = 4096;
  auto& text = *static_cast<std::string*>(reply);
  if (text.size() < enough) text.append(bytes, size);
  return size;
}

}  // namespace

v1::DoctorReport examine_machine(const DoctorOptions& given, const DeviceOpener& open_device) {
  std::vector<Check> checks;
  const auto options = options_of(given, checks);
  const auto of_devices = check_devices(options.devices, options.every_gpu, open_device);
  checks.insert(checks.end(), of_devices.begin(), of_devices.end());
  // Where the devices do not open, that is not the model's fault.
  if (of_devices.front().verdict != Check::Verdict::failed)
    checks.push_back(check_model(options.devices, options.every_gpu, options.model, open_device));
  checks.push_back(check_plugins());
  checks.push_back(check_descriptors());
  checks.push_back(check_state_folder(options.state));
  return report_of(checks);
}

void require_health(const Address& http, const std::string& path) {
  constexpr long patience_seconds = 5;
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), &curl_easy_cleanup);
  std::string reply;
  set_option(curl.get(), CURLOPT_URL, ("http://" + http.text() + path).c_str());
  set_option(curl.get(), CURLOPT_PROXY, "");
  set_option(curl.get(), CURLOPT_TIMEOUT, patience_seconds);
  set_option(curl.get(), CURLOPT_WRITEFUNCTION, keep_start);
  set_option(curl.get(), CURLOPT_WRITEDATA, &reply);
  if (curl_easy_perform(curl.get()) != CURLE_OK) {
    throw Error(
        ErrorCode::unavailable,
        fmt::format("no answer from {}; is 'ocelli serve' running with that --http address?", http.text()));
  }
  const auto status = info_of<long>(curl.get(), CURLINFO_RESPONSE_CODE);
  const auto answer = reply.substr(0, reply.find('\n'));
  if (status == 200 && answer == "ok") return;
  throw Error(ErrorCode::unavailable, fmt::format("{} answers {}: {}", http.text(), status, quote(answer)));
}

}  // namespace ocelli
