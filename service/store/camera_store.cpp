#include "service/store/camera_store.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/util/time_util.h>

#include <limits>

#include "service/model/text.h"
#include "service/store/event_table.h"
#include "vision/error.h"

namespace ocelli {
namespace {

template <typename Message>
Message parsed(const std::string& id, const std::string& bytes) {
  Message message;
  if (message.ParseFromString(bytes)) return message;
  throw Error(ErrorCode::failed_precondition, "the database's record of camera " + quote(id) + " is damaged");
}

v1::Camera recorded_camera(Database& database, const std::string& id) {
  auto row = database.prepare("SELECT message FROM cameras WHERE id = ?");
  return row.bind(id).step() ? parsed<v1::Camera>(id, row.bytes(0)) : v1::Camera();
}

void add_past_privacy(Database& database, const std::string& id, const v1::Analysis& analysis) {
  if (analysis.privacy().empty()) return;
  v1::Analysis areas;
  *areas.mutable_privacy() = analysis.privacy();
  const auto kept = kept_events(database);
  database.prepare("DELETE FROM past_privacy WHERE through + 1 < ?").bind(kept.oldest).step();
  auto insert = database.prepare("INSERT INTO past_privacy VALUES (?, ?, ?)");
  insert.bind(id).bind(kept.newest).bind(Bytes{areas.SerializeAsString()}).step();
}

void put(Database& database, const std::string& id, const StoredCamera& stored) {
  // It may take the place of another camera, whose removal the disk has refused.
  if (const auto before = recorded_camera(database, id); before.create_time() != stored.camera.create_time())
    add_past_privacy(database, id, before.analysis());
  auto row = database.prepare("REPLACE INTO cameras (id, message, listed_as) VALUES (?, ?, ?)");
  row.bind(id).bind(Bytes{stored.camera.SerializeAsString()}).bind(Bytes{stored.listed_as}).step();
  if (!stored.cleared) return;
  database.prepare("REPLACE INTO cleared_settings VALUES (?, ?)")
      .bind(id)
      .bind(absl::StrJoin(*stored.cleared, "\n"))
      .step();
}

void erase(Database& database, const std::string& id) {
  add_past_privacy(database, id, recorded_camera(database, id).analysis());
  database.prepare("DELETE FROM cameras WHERE id = ?").bind(id).step();
  database.prepare("DELETE FROM cleared_settings WHERE camera = ?").bind(id).step();
}

}  // namespace

std::vector<StoredCamera> load_cameras(Database& database) {
  std::map<std::string, std::set<std::string>> cleared;
  if (database.version() >= 2) {
    for (auto rows = database.prepare("SELECT camera, paths FROM cleared_settings"); rows.step();) {
      cleared.emplace(rows.bytes(0),
                      std::set<std::string>(absl::StrSplit(rows.bytes(1), '\n', absl::SkipEmpty())));
    }
  }
  std::vector<StoredCamera> cameras;
  for (auto rows = database.prepare("SELECT id, message, listed_as FROM cameras ORDER BY id"); rows.step();) {
    cameras.push_back({parsed<v1::Camera>(rows.bytes(0), rows.bytes(1)), rows.bytes(2)});
    if (const auto paths = cleared.find(rows.bytes(0)); paths != cleared.end())
      cameras.back().cleared = paths->second;
  }
  return cameras;
}

std::vector<StoredCamera> CameraStore::load() {
  std::vector<StoredCamera> cameras;
  if (records_ == Records::here) store_.read([&](Database& database) { cameras = load_cameras(database); });
  return cameras;
}

void CameraStore::save(const Changes& changes) {
  if (records_ != Records::here || changes.empty()) return;
  store_.write([&](Database& database) {
    for (const auto& [id, stored] : changes) stored ? put(database, id, *stored) : erase(database, id);
  });
}

void CameraStore::leave_privacy(const std::string& id, const v1::Analysis& analysis) {
  if (!analysis.privacy().empty())
    store_.write([&](Database& database) { add_past_privacy(database, id, analysis); });
}

std::vector<PastPrivacy> CameraStore::past_privacy(const std::string& id, bool recorded) {
  std::vector<PastPrivacy> past;
  store_.read([&](Database& database) {
    if (database.version() >= 2) {
      auto rows =
          database.prepare("SELECT through, message FROM past_privacy WHERE camera = ? ORDER BY rowid");
      for (rows.bind(id); rows.step();)
        past.push_back({rows.integer(0), parsed<v1::Analysis>(id, rows.bytes(1))});
    }
    const auto analysis = recorded ? recorded_camera(database, id).analysis() : v1::Analysis();
    if (!analysis.privacy().empty()) past.push_back({std::numeric_limits<std::int64_t>::max(), analysis});
  });
  return past;
}

std::set<std::string> CameraStore::drained_devices() {
  std::set<std::string> ids;
  store_.read([&](Database& database) {
    if (records_ != Records::here || database.version() < 2) return;
    for (auto rows = database.prepare("SELECT id FROM drained_devices"); rows.step();)
      ids.insert(rows.bytes(0));
  });
  return ids;
}

void CameraStore::set_drained(const std::string& device_id, bool drained) {
  const char* const sql =
      drained ? "REPLACE INTO drained_devices VALUES (?)" : "DELETE FROM drained_devices WHERE id = ?";
  store_.write([&](Database& database) { database.prepare(sql).bind(device_id).step(); });
}

}  // namespace ocelli
