#include "service/store/camera_store.h"

#include "service/messages/text.h"
#include "vision/error.h"

namespace ocelli {

std::vector<StoredCamera> CameraStore::load() {
  std::vector<StoredCamera> cameras;
  if (!database_) return cameras;
  auto rows = database_->prepare("SELECT id, message, listed_as FROM cameras ORDER BY id");
  while (rows.step()) {
    auto& stored = cameras.emplace_back();
    if (!stored.camera.ParseFromString(rows.bytes(1))) {
      throw Error(ErrorCode::failed_precondition,
                  "the database's record of camera " + quote(rows.bytes(0)) + " is damaged");
    }
    stored.listed_as = rows.bytes(2);
  }
  return cameras;
}

void CameraStore::put(const std::string& id, const StoredCamera& stored) {
  if (!database_) return;
  database_->prepare("REPLACE INTO cameras (id, message, listed_as) VALUES (?, ?, ?)")
      .bind(id)
      .bind(Bytes{stored.camera.SerializeAsString()})
      .bind(Bytes{stored.listed_as})
      .step();
}

void CameraStore::put_all(const std::map<std::string, StoredCamera>& cameras) {
  if (!database_) return;
  database_->transaction([&] {
    for (const auto& [id, stored] : cameras) put(id, stored);
  });
}

void CameraStore::erase(const std::string& id) {
  if (database_) database_->prepare("DELETE FROM cameras WHERE id = ?").bind(id).step();
}

}  // namespace ocelli
