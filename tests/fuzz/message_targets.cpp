// Files and requests that become messages.
#include "ocelli/v1/config.pb.h"
#include "service/config/yaml.h"
#include "service/inventory/camera_sheet.h"
#include "service/inventory/csv.h"
#include "service/messages/convert.h"
#include "service/messages/json.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

template <typename Read>
void require_sendable(const Read& message) {
  require(Read().ParseFromString(message.SerializeAsString()));
}

const Target yaml("yaml", [](const std::string& input) {
  v1::Config config;
  read_yaml(input, "file", config);
  require_sendable(config);
  for (const auto& camera : config.cameras()) to_settings(camera.analysis());
});

const Target json("json", [](const std::string& input) {
  v1::UpdateCameraRequest request;
  read_json(input, request);
  to_settings(request.camera().analysis());
  to_json(request.camera().analysis(), JsonLayout::one_line);
});

const Target csv("csv", [](const std::string& input) {
  const auto cell = defused(input);
  require(undefused(cell) == input && cell.find_first_of("=+@") != 0);
  Problems problems;
  read_sheet(input, "file", problems);
});

}  // namespace
}  // namespace ocelli::fuzz
