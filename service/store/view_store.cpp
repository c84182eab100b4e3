#include "service/store/view_store.h"

#include <spdlog/spdlog.h>

#include <fstream>
#include <utility>

#include "pipeline/capture/source.h"
#include "pipeline/scene/view/view_memory.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds save_interval = 10min;
// Meanwhile the camera may have been turned, and its new view accepted elsewhere.
constexpr auto longest_absence = 24h;
constexpr auto sweep_interval = 1h;
constexpr std::size_t largest_file = 1 << 17;

}  // namespace

std::shared_ptr<ViewMemory> ViewStore::of(const std::string& camera, const std::string& uri) {
  const Key key{camera, redact_uri(uri) + '\n'};
  const std::lock_guard lock(mutex_);
  OpenView& view = open_[key];
  if (auto known = view.memory.lock()) return known;
  auto memory = std::make_shared<ViewMemory>();
  load(key, *memory);
  if (in_fleet_) memory->forget_tampering();
  // Cameras that start together are not all saved together.
  const auto stagger = static_cast<int>(std::hash<std::string>{}(camera) % save_interval.count());
  view = {.memory = memory, .due = Instant::clock::now() + std::chrono::seconds(stagger)};
  return memory;
}

void ViewStore::erase(const std::string& camera) {
  const std::lock_guard lock(mutex_);
  forget(camera);
}

void ViewStore::forget(const std::string& camera) {
  std::erase_if(open_, [&](const auto& view) { return view.first.first == camera; });
  std::error_code ignored;
  std::filesystem::remove(file_of(camera), ignored);
  std::filesystem::remove(identity_of(camera), ignored);
}

void ViewStore::arrive(const std::string& camera, const std::string& identity) {
  const std::lock_guard lock(mutex_);
  in_fleet_ = true;
  if (Instant::clock::now() >= sweep_due_) sweep();
  std::string known;
  std::ifstream(identity_of(camera)) >> known;
  if (known == identity && !outdated(camera)) return;
  forget(camera);
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  std::ofstream(identity_of(camera)) << identity;
}

void ViewStore::leave(const std::string& camera) {
  const std::lock_guard lock(mutex_);
  auto view = open_.lower_bound({camera, ""});
  for (; view != open_.end() && view->first.first == camera; view = open_.erase(view)) {
    if (const auto memory = view->second.memory.lock()) save(view->first, *memory);
  }
}

bool ViewStore::outdated(const std::string& camera) const {
  std::error_code missing;
  const auto saved = last_write_time(file_of(camera), missing);
  return missing || saved < std::filesystem::file_time_type::clock::now() - longest_absence;
}

// Of the cameras that never came back.
void ViewStore::sweep() {
  sweep_due_ = Instant::clock::now() + sweep_interval;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder_, error), end; file != end; file.increment(error)) {
    if (file->path().extension() != ".identity") continue;
    const std::string camera = file->path().stem();
    const auto view = open_.lower_bound({camera, ""});
    if ((view == open_.end() || view->first.first != camera) && outdated(camera)) forget(camera);
  }
}

void ViewStore::save_due(Instant now) {
  const std::lock_guard lock(mutex_);
  std::erase_if(open_, [](const auto& view) { return view.second.memory.expired(); });
  for (auto& [key, view] : open_) {
    const auto memory = view.memory.lock();
    if (!memory) continue;
    const int revision = memory->revision();
    if (std::exchange(view.saved_revision, revision) == revision && now < view.due) continue;
    save(key, *memory);
    if (now >= view.due) view.due = now + save_interval;
  }
}

void ViewStore::save_all() {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, view] : open_) {
    if (const auto memory = view.memory.lock()) save(key, *memory);
  }
}

void ViewStore::load(const Key& key, ViewMemory& memory) const {
  const auto& [camera, heading] = key;
  std::ifstream file(file_of(camera), std::ios::binary);
  if (!file) return;
  std::string bytes(largest_file, '\0');
  bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  const std::size_t body = bytes.find('\n') + 1;
  ViewMemory of_another_uri;
  if (!(bytes.starts_with(heading) ? memory : of_another_uri).load(std::string_view(bytes).substr(body))) {
    spdlog::warn("{} cannot be read, so what camera {} shows now becomes its proper view",
                 file_of(camera).string(), camera);
  }
}

// The file is replaced whole, so that a crash leaves the old one.
void ViewStore::save(const Key& key, const ViewMemory& memory) {
  const std::string bytes = memory.save();
  if (bytes.empty()) return;
  const auto draft = folder_ / ".draft";
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  std::ofstream file(draft, std::ios::binary);
  file << key.second << bytes;
  file.close();
  if (!error && !file) error.assign(errno, std::generic_category());
  if (file) std::filesystem::rename(draft, file_of(key.first), error);
  if (!std::exchange(failing_, static_cast<bool>(error)) && error) {
    spdlog::warn("the cameras' views cannot be saved in {}: {}", folder_.string(), error.message());
  }
}

}  // namespace ocelli
