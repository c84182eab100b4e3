#pragma once

#include <memory>
#include <optional>

#include "service/api/handlers.h"
#include "service/node/node.h"
#include "tests/service/numbered_cpu.h"
#include "tests/service/parse_message.h"
#include "tests/support/temp_dir.h"
#include "tests/synthetic/synthetic_clip.h"

namespace ocelli::testing {

// The real node and handlers on the CPU device, with media/walk.mp4 to make cameras of.
struct TestNode {
  static constexpr Size clip_size{208, 112};

  explicit TestNode(Retention retention = {}) : log(database, retention) {
    create_directory(folder / "media");
    const SyntheticScene scene({.size = clip_size, .fps = 10});
    write_scene(folder / "media/walk.mp4", scene, 40, encoding_of(scene));
    options.media_root = folder / "media";
    options.views = folder / "views";
    options.capacity.cache_folder = OCELLI_CALIBRATION_DIR;
    // How many cameras fit depends on how busy the machine is.
    options.admission.enforce = false;
    add_device();
    restart();
  }

  // Takes effect at the next restart.
  void add_device() {
    devices.push_back(
        numbered_cpu(static_cast<int>(devices.size()) + 1, {.ring_bytes = std::size_t{64} << 20}));
  }

  void stop() {
    api.reset();
    node.reset();
  }

  void restart() {
    stop();
    node.emplace(devices, store, log, options);
    api.emplace(*node, HandlerOptions{.max_subscribers = 1});
  }

  v1::Camera add(const std::string& id, const std::string& fields = "uri: 'walk.mp4'") {
    return api->create_camera(Text{"camera_id: '" + id + "' camera { " + fields + " }"});
  }
  v1::Camera get(const std::string& id) { return api->get_camera(Text{"name: 'cameras/" + id + "'"}); }

  TempDir folder;
  std::vector<ChosenDevice> devices;
  Store database{folder / "db"};
  CameraStore store{database};
  EventLog log;
  NodeOptions options;
  std::optional<Node> node;
  std::optional<Handlers> api;
};

}  // namespace ocelli::testing
