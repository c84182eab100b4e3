#include <spdlog/spdlog.h>

#include "pipeline/capture/source.h"
#include "service/cli/commands.h"
#include "service/cli/listener.h"
#include "service/cli/service.h"
#include "service/model/fields.h"
#include "service/model/json.h"
#include "service/model/text.h"
#include "service/node/camera_editor.h"
#include "service/outputs/sinks/sink_config.h"
#include "service/tools/figures.h"
#include "service/tools/output.h"
#include "service/tools/process.h"

namespace ocelli::cli {
namespace {

v1::Config config_of(const ServeFlags& flags) {
  auto config = listener_config(flags);
  if (!flags.device.empty()) config.add_device(flags.device);
  if (flags.gpu) config.set_gpu(*flags.gpu);
  if (!flags.state.empty()) config.set_state(flags.state);
  if (!flags.admin_token_file.empty()) config.set_admin_token_file(flags.admin_token_file);
  if (!flags.media_root.empty()) config.set_media_root(flags.media_root);
  if (!flags.secrets.empty()) config.set_secrets(flags.secrets);
  if (flags.no_admission) config.mutable_capacity()->set_admission(false);
  if (flags.no_shedding) config.mutable_engine()->set_shedding(false);
  return config;
}

YamlOrigin read_with_flags(const ServeFlags& flags, v1::Config& config) {
  auto origin = flags.config.empty() ? YamlOrigin() : read_config(flags.config, config);
  const auto overrides = config_of(flags);
  if (!overrides.device().empty()) config.clear_device();
  if (!overrides.allowed_networks().empty()) config.clear_allowed_networks();
  config.MergeFrom(overrides);
  for (const auto& path : populated_paths(overrides)) origin.forget(path);
  return origin;
}

// A bad file changes nothing, and stops nothing.
void reload(const ServeFlags& flags, v1::Config running, const ServeOptions& options,
            CameraEditor& cameras) try {
  if (flags.worker.enabled || !std::filesystem::is_regular_file(flags.config)) {
    return spdlog::info("SIGHUP: there is no file of cameras to read again");
  }
  v1::Config config;
  const auto origin = read_with_flags(flags, config);
  origin.blame([&] { cameras.reload(to_cameras(config, origin, options)); });
  spdlog::info("the cameras of {} were read again", flags.config);
  config.clear_cameras();
  running.clear_cameras();
  if (config.SerializeAsString() != running.SerializeAsString()) {
    spdlog::warn("other settings in {} have changed too, and take effect at the next start", flags.config);
  }
} catch (const std::exception& error) {
  spdlog::error("the cameras stay as they are: {}", printable(error.what()));
}

void report_check(v1::Config config, const Output& output) {
  if (!output.json)
    return print("The configuration is valid, with " + counted(config.cameras_size(), "camera") + ".\n");
  for (auto& camera : *config.mutable_cameras()) {
    camera.set_uri(redact_uri(camera.uri()));
    if (camera.has_password()) camera.set_password("***");
  }
  hide_sink_urls(config);
  print(to_json(with_defaults(config), JsonLayout::indented));
}

}  // namespace

void serve(const ServeFlags& flags, const Output& output, const DeviceOpener& open_device) {
  exit_on_signal();
  survive_broken_pipes();
  survive_hangups();
  v1::Config config;
  const auto origin = read_with_flags(flags, config);
  origin.blame([&] {
    if (flags.worker.enabled) fleet::fit_to_worker(config);
    const auto options = to_options(config, origin);
    if (flags.check) return report_check(config, output);
    set_log_level(options);
    const auto announce = [&](const Listener& listener, const std::string& device) {
      listener.announce(device, output);
    };
    run_service(options, flags.worker, open_device,
                {announce, [&](CameraEditor& cameras) { reload(flags, config, options, cameras); }});
  });
}

}  // namespace ocelli::cli
