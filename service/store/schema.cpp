#include "service/store/schema.h"

#include <fmt/core.h>

#include "service/store/database.h"

// docs/reference/storage.md describes the tables. A step that has been released never changes.
namespace ocelli {
namespace {

// Rows hold whole messages, so that a new field needs no new column. AUTOINCREMENT never reuses a number.
constexpr const char* version_1 = R"(
  CREATE TABLE cameras (id TEXT PRIMARY KEY, message BLOB NOT NULL, listed_as BLOB NOT NULL) STRICT;
  CREATE TABLE events (sequence INTEGER PRIMARY KEY AUTOINCREMENT, camera TEXT NOT NULL, type INTEGER NOT NULL,
                       time_us INTEGER NOT NULL, message BLOB NOT NULL) STRICT;
  CREATE INDEX events_by_camera ON events (camera, sequence);
  CREATE TABLE open_events (camera TEXT, type INTEGER, zone TEXT, track INTEGER, message BLOB NOT NULL,
                            PRIMARY KEY (camera, type, zone, track)) STRICT, WITHOUT ROWID;
  CREATE TABLE runs (first_sequence INTEGER PRIMARY KEY, tag INTEGER NOT NULL) STRICT;
  INSERT INTO runs VALUES (0, random());
  CREATE TABLE last_write (time_us INTEGER NOT NULL) STRICT;
  INSERT INTO last_write VALUES (0);
  CREATE TABLE cursors (reader TEXT PRIMARY KEY, sequence INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE retained_topics (topic TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
)";

// An index ends in the sequence number by itself. The age clock starts at the last write, so an event without
// a reading of it counts as logged at its own time. A key's columns come first and in order, or SQLite 3.40's
// quick_check takes a table without row ids for damaged.
constexpr const char* version_2 = R"(
  DROP INDEX events_by_camera;
  CREATE INDEX events_by_camera_and_type ON events (camera, type);
  CREATE INDEX events_by_type ON events (type);
  CREATE TABLE event_blocks (block INTEGER PRIMARY KEY, earliest_us INTEGER NOT NULL,
                             latest_us INTEGER NOT NULL) STRICT;
  INSERT INTO event_blocks SELECT sequence / {0}, min(time_us), max(time_us) FROM events GROUP BY 1;
  CREATE TRIGGER widen_block AFTER INSERT ON events BEGIN
    INSERT INTO event_blocks VALUES (new.sequence / {0}, new.time_us, new.time_us) ON CONFLICT (block)
    DO UPDATE SET earliest_us = min(earliest_us, new.time_us), latest_us = max(latest_us, new.time_us);
  END;

  ALTER TABLE last_write ADD COLUMN age_clock_us INTEGER NOT NULL DEFAULT 0;
  UPDATE last_write SET age_clock_us = iif(time_us > 0, time_us, unixepoch() * 1000000);
  ALTER TABLE events ADD COLUMN age_clock_us INTEGER;
  UPDATE events SET age_clock_us = (SELECT age_clock_us FROM last_write)
    WHERE time_us > (SELECT age_clock_us FROM last_write);

  CREATE TABLE skipped_events (reader TEXT, refused INTEGER, after INTEGER, through INTEGER NOT NULL,
                               PRIMARY KEY (reader, refused, after)) STRICT, WITHOUT ROWID;
  CREATE TABLE cleared_settings (camera TEXT PRIMARY KEY, paths TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE past_privacy (camera TEXT NOT NULL, through INTEGER NOT NULL, message BLOB NOT NULL) STRICT;
  CREATE INDEX past_privacy_by_camera ON past_privacy (camera);
  CREATE TABLE drained_devices (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
)";

// `classes` is a ClassSet. No earlier event has a class, so the indexes start empty.
constexpr const char* version_3 = R"(
  ALTER TABLE events ADD COLUMN classes INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX events_by_classes ON events (classes, type) WHERE classes > 0;
  CREATE INDEX events_by_camera_and_classes ON events (camera, classes, type) WHERE classes > 0;
)";

// Earlier events get no `place`, which would mean writing the whole log again. Counts are ordered by hour, so
// that those being written lie together, as do those being removed.
constexpr const char* version_4 = R"(
  ALTER TABLE events ADD COLUMN place TEXT;
  CREATE INDEX events_by_place ON events (place, type) WHERE place IS NOT NULL;
  CREATE INDEX events_by_camera_and_place ON events (camera, place, type) WHERE place IS NOT NULL;
  ALTER TABLE last_write ADD COLUMN last_without_place INTEGER NOT NULL DEFAULT 0;
  UPDATE last_write SET last_without_place = coalesce((SELECT max(sequence) FROM events), 0);

  CREATE TABLE counts (hour INTEGER, camera TEXT, message BLOB NOT NULL,
                       PRIMARY KEY (hour, camera)) STRICT, WITHOUT ROWID;
  CREATE TABLE counted_hours (hour INTEGER PRIMARY KEY) STRICT;
  CREATE TABLE counted_cameras (camera TEXT PRIMARY KEY, shapes BLOB NOT NULL) STRICT;
  CREATE TABLE count_renames (camera TEXT, time_us INTEGER, zone INTEGER, old_id TEXT, new_id TEXT NOT NULL,
                              PRIMARY KEY (camera, time_us, zone, old_id)) STRICT, WITHOUT ROWID;
  ALTER TABLE last_write ADD COLUMN count_pages INTEGER NOT NULL DEFAULT 0;
)";

}  // namespace

void migrate(Database& database) {
  const int version = database.version();
  if (version < 1) database.execute(version_1);
  if (version < 2) database.execute(fmt::format(version_2, events_per_block));
  if (version < 3) database.execute(version_3);
  if (version < 4) database.execute(version_4);
  database.execute(fmt::format("PRAGMA user_version = {}", schema_version));
}

}  // namespace ocelli
