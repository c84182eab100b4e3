#include "pipeline/scene/view/view_memory.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>

namespace ocelli {
namespace {

// It changes with the layout or the meaning of what is kept.
constexpr std::string_view format = "ocelli view 2\n";
// Its heat map ends before `travelled`.
constexpr std::string_view format_1 = "ocelli view 1\n";

// FNV-1a.
std::string checksum(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3U;
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

Polygon outline(Box cells) {
  const auto corner = [](int column, int row) {
    return Point{static_cast<double>(column) / BlockStats::columns,
                 static_cast<double>(row) / BlockStats::rows};
  };
  const int right = cells.x + cells.width;
  const int bottom = cells.y + cells.height;
  return {corner(cells.x, cells.y), corner(right, cells.y), corner(right, bottom), corner(cells.x, bottom)};
}

void hide(const view::CellSet& hidden, view::CoarsePicture& coarse) {
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    if (!hidden[i]) continue;
    coarse.luma[i] = view::Reference::unknown;
    coarse.detail[i] = coarse.edges[i] = 0;
  }
}

template <typename T>
std::string_view bytes_of(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

Activity ViewMemory::activity(const AnalysisSettings& settings) const {
  const view::CellSet hidden = view::cells_of(settings.privacy);
  const view::CellSet ignored = hidden | view::cells_of(settings.ignore);
  const std::lock_guard lock(mutex_);
  const view::HeatMap& heat = kept_.heat;
  Activity activity{
      {BlockStats::columns, BlockStats::rows}, {heat.busy.begin(), heat.busy.end()}, heat.observed};
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    if (hidden[i]) activity.cells[i] = 0;
  }
  auto areas = view::areas_to_ignore(heat, kept_.reference.coarse.detail, ignored);
  std::ranges::stable_sort(areas, std::greater{}, [](Box area) { return area.width * area.height; });
  for (const Box area : areas) {
    if (settings.ignore.size() + activity.suggested_ignore.size() >= AnalysisSettings::max_shapes) break;
    activity.suggested_ignore.push_back(outline(area));
  }
  return activity;
}

void ViewMemory::accept_view() {
  const std::lock_guard lock(mutex_);
  kept_.reference.age = {};
  tampering_.reset();
  accepting_ = true;
  ++revision_;
}

void ViewMemory::await_acceptance(Seconds patience) const {
  std::unique_lock lock(mutex_);
  accepted_.wait_for(lock, patience, [this] { return !accepting_; });
}

view::ProperView ViewMemory::proper_view(const AnalysisSettings& settings) const {
  const view::CellSet hidden = view::cells_of(settings.privacy);
  const std::lock_guard lock(mutex_);
  if (!kept_.reference.established()) return {};
  view::ProperView view{kept_.reference, tampering_};
  hide(hidden | private_cells_, view.reference.coarse);
  return view;
}

void ViewMemory::adopt(const view::ProperView& view) {
  const std::lock_guard lock(mutex_);
  kept_.reference = view.reference;
  tampering_ = view.tampering;
  ++revision_;
}

void ViewMemory::forget_tampering() {
  const std::lock_guard lock(mutex_);
  tampering_.reset();
}

// Open tampering, if there is any, lies between what is kept and the checksum.
std::string ViewMemory::save() const {
  std::unique_lock lock(mutex_);
  if (kept_.heat.observed == Seconds::zero()) return {};
  const auto kept = std::make_unique<Kept>(kept_);
  const auto tampering = tampering_;
  const view::CellSet hidden = private_cells_;
  lock.unlock();
  hide(hidden, kept->reference.coarse);
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    if (hidden[i]) kept->heat.busy[i] = kept->heat.restless[i] = kept->heat.travelled[i] = 0;
  }
  std::string body(bytes_of(*kept));
  if (tampering) body += bytes_of(*tampering);
  return std::string(format).append(body).append(checksum(body));
}

bool ViewMemory::load(std::string_view bytes) {
  static_assert(offsetof(Kept, heat.travelled) + sizeof(view::Grid) == sizeof(Kept));
  const bool first_format = bytes.starts_with(format_1);
  const std::size_t kept = first_format ? offsetof(Kept, heat.travelled) : sizeof(Kept);
  if (!(first_format || bytes.starts_with(format)) || bytes.size() < format.size() + kept) return false;
  bytes.remove_prefix(format.size());
  const std::size_t with_tampering = kept + sizeof(view::OpenTampering);
  const std::string_view body = bytes.substr(0, bytes.size() > with_tampering ? with_tampering : kept);
  if (bytes.substr(body.size()) != checksum(body)) return false;
  const std::lock_guard lock(mutex_);
  kept_.heat.travelled = {};
  std::memcpy(static_cast<void*>(&kept_), body.data(), kept);
  tampering_.reset();
  if (const std::string_view rest = body.substr(kept); !rest.empty())
    std::memcpy(static_cast<void*>(&tampering_.emplace()), rest.data(), rest.size());
  return true;
}

int ViewMemory::revision() const {
  const std::lock_guard lock(mutex_);
  return revision_;
}

}  // namespace ocelli
