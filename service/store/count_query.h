#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ocelli/v1/counted.pb.h"
#include "ocelli/v1/counts.pb.h"
#include "service/store/event_table.h"

namespace ocelli {

// What is asked of each camera's counts.
struct CountQuery {
  static constexpr std::int64_t max_counts_of_camera = 200'000;

  bool takes(bool zone, const std::string& id) const;
  // Those of a shape's series, where CLASS_UNSPECIFIED stands for all that are asked for.
  std::vector<v1::Object::Class> series_classes() const;
  // Throws invalid_argument if a camera with this many shapes would give too many counts.
  void check_size(const std::string& camera, std::size_t shapes) const;

  std::vector<UtcTime> edges;  // of the buckets
  bool all_lines = true;
  bool all_zones = false;
  std::set<std::string> lines;
  std::set<std::string> zones;
  ClassSet classes = all_classes;
  bool by_class = false;
  std::vector<v1::ShapeRename> renames;       // besides those that are stored
  std::map<std::string, UtcTime> not_before;  // by camera
  std::function<void()> pause;                // as an EventQuery's
};

struct CameraCounts {
  std::vector<v1::CountSeries> series;  // of the shapes that have anything stored for that time
  std::vector<v1::ShapeRename> renames;
  std::int64_t rows = 0;  // that were read
};

// Reads one state of the database. A camera costs one seek for each hour that is asked for, however many are
// kept.
class CountReader {
 public:
  CountReader(Database& database, const CountQuery& query) : database_(database), query_(query) {}

  // Those that were ever counted, in order.
  std::vector<std::string> cameras();
  CameraCounts read(const std::string& camera);

 private:
  std::vector<v1::ShapeRename> renames_of(const std::string& camera, UtcTime start);

  Database& database_;
  const CountQuery& query_;
  // A full disk may have kept an earlier version from being migrated.
  const bool has_tables_ = database_.version() >= 4;
};

}  // namespace ocelli
