#include "pipeline/scene/view/view_memory.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace ocelli {
namespace {

// It changes with the layout or the meaning of what is kept.
constexpr std::string_view format = "ocelli view 1\n";

// FNV-1a.
std::string checksum(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3U;
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

Polygon outline(Box cells) {
  const auto corner = [](int column, int row) {
    return Point{static_cast<double>(column) / Survey::columns, static_cast<double>(row) / Survey::rows};
  };
  const int right = cells.x + cells.width;
  const int bottom = cells.y + cells.height;
  return {corner(cells.x, cells.y), corner(right, cells.y), corner(right, bottom), corner(cells.x, bottom)};
}

}  // namespace

Activity ViewMemory::activity(const AnalysisSettings& settings) const {
  const view::CellSet hidden = view::cells_of(settings.privacy);
  const view::CellSet ignored = hidden | view::cells_of(settings.ignore);
  const std::lock_guard lock(mutex_);
  const view::HeatMap& heat = kept_.heat;
  Activity activity{{Survey::columns, Survey::rows}, {heat.busy.begin(), heat.busy.end()}, heat.observed};
  for (int i = 0; i < Survey::cell_count; ++i) {
    if (hidden[i]) activity.cells[i] = 0;
  }
  auto areas = view::restless_areas(heat, kept_.reference.look.detail, ignored);
  std::ranges::stable_sort(areas, std::greater{},
                           [](const auto& area) { return area.cells.width * area.cells.height; });
  for (const view::RestlessArea& area : areas) {
    if (settings.ignore.size() + activity.suggested_ignore.size() >= AnalysisSettings::max_shapes) break;
    activity.suggested_ignore.push_back(outline(area.cells));
  }
  return activity;
}

void ViewMemory::accept_view() {
  const std::lock_guard lock(mutex_);
  kept_.reference.age = {};
  accepting_ = true;
  ++revision_;
}

void ViewMemory::await_acceptance(Seconds patience) const {
  std::unique_lock lock(mutex_);
  accepted_.wait_for(lock, patience, [this] { return !accepting_; });
}

std::string ViewMemory::save() const {
  std::unique_lock lock(mutex_);
  if (kept_.heat.observed == Seconds::zero()) return {};
  const auto kept = std::make_unique<Kept>(kept_);
  const view::CellSet hidden = private_cells_;
  lock.unlock();
  view::Look& look = kept->reference.look;
  for (int i = 0; i < Survey::cell_count; ++i) {
    if (!hidden[i]) continue;
    look.luma[i] = view::Reference::unknown;
    look.detail[i] = look.edges[i] = kept->heat.busy[i] = kept->heat.restless[i] = 0;
  }
  const std::string_view body(reinterpret_cast<const char*>(kept.get()), sizeof(Kept));
  return std::string(format).append(body).append(checksum(body));
}

bool ViewMemory::load(std::string_view bytes) {
  static_assert(std::is_trivially_copyable_v<Kept>);
  if (!bytes.starts_with(format) || bytes.size() < format.size() + sizeof(Kept)) return false;
  const std::string_view body = bytes.substr(format.size(), sizeof(Kept));
  if (bytes.substr(format.size() + body.size()) != checksum(body)) return false;
  const std::lock_guard lock(mutex_);
  std::memcpy(static_cast<void*>(&kept_), body.data(), body.size());
  return true;
}

int ViewMemory::revision() const {
  const std::lock_guard lock(mutex_);
  return revision_;
}

}  // namespace ocelli
