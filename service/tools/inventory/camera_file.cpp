#include "service/tools/inventory/camera_file.h"

#include <fmt/core.h>

#include "ocelli/v1/inventory.pb.h"
#include "pipeline/base/text_file.h"
#include "service/model/text.h"
#include "service/tools/inventory/camera_sheet.h"

namespace ocelli {
namespace {

constexpr std::size_t max_cameras = 20'000;

bool is_yaml(const CameraFile& file) {
  if (!file.format.empty()) return file.format == "yaml";
  const auto extension = lower_case(std::filesystem::path(file.path).extension().string());
  if (extension.starts_with(".xls") || extension == ".ods") {
    throw Error(ErrorCode::invalid_argument, file.path + " names a workbook: use a .csv or .yaml file");
  }
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

}  // namespace

Listing CameraFile::read(Problems& problems) const {
  const bool yaml = is_yaml(*this);
  const auto source = path == "-" ? "standard input" : path;
  const auto text = read_text_file(path == "-" ? "/dev/stdin" : path, max_bytes);
  Listing listing;
  if (yaml) {
    v1::Inventory inventory;
    const auto origin = read_yaml(text, source, inventory);
    origin.require_content();
    listing = listing_of(inventory, origin);
  } else {
    listing.cameras = read_sheet(text, source, problems);
  }
  if (listing.cameras.size() > max_cameras) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} lists more than {} cameras", source, max_cameras));
  }
  return listing;
}

std::string CameraFile::text_of(const std::vector<FlatSettings>& cameras) const {
  if (!is_yaml(*this)) return write_sheet(cameras);
  v1::Inventory inventory;
  for (const auto& camera : cameras) merge_settings(camera, *inventory.add_cameras());
  return cameras.empty() ? "cameras: []\n" : to_yaml(inventory);
}

}  // namespace ocelli
