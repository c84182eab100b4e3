#include "service/store/event_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <set>

#include "ocelli/v1/event.pb.h"
#include "service/store/event_table.h"
#include "service/store/schema.h"

namespace ocelli {
namespace {

constexpr std::int64_t rows_per_seek = 8;     // that can be scanned in the time of one
constexpr std::int64_t rows_per_pause = 256;  // a few tenths of a millisecond

// Sequence numbers, both inclusive.
struct Span {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// What an index is ordered by, apart from the camera.
struct Kind {
  int type = 0;
  ClassSet classes = 0;  // 0 stands for any
};

class Search {
 public:
  Search(Database& database, const EventQuery& query)
      : database_(database),
        query_(query),
        indexed_(database.version() >= 2),
        order_(query.newest_first ? "DESC" : "ASC"),
        start_us_(query.start ? to_microseconds(*query.start) : std::numeric_limits<std::int64_t>::min()),
        end_us_(query.end ? to_microseconds(*query.end) : std::numeric_limits<std::int64_t>::max()),
        cameras_(query.cameras.begin(), query.cameras.end()),
        classes_(set_of(query.classes)),
        types_(query.types.begin(), query.types.end()) {
    if (types_.empty() && (!cameras_.empty() || classes_ != 0)) {
      for (int type = v1::Event::Type_MIN; type <= v1::Event::Type_MAX; ++type) types_.insert(type);
    }
    for (const int type : types_) {
      if (classes_ == 0) kinds_.push_back({type});
      for (ClassSet set = 1; set <= all_classes; ++set) {
        if ((set & classes_) != 0) kinds_.push_back({type, set});
      }
    }
  }

  std::vector<std::int64_t> run() && {
    if (classes_ != 0 && database_.version() < 3) return {};
    // Few of the sets of classes occur, and each of the others costs one seek and not one for each camera.
    const auto seeks = std::max(std::ssize(kinds_), std::ssize(cameras_) * std::ssize(types_));
    for (const Span span : spans()) {
      if (full()) break;
      if (indexed_ && seeks > 0 && span.last - span.first > rows_per_seek * seeks) {
        merge(span);
      } else {
        scan(span);
      }
    }
    return std::move(found_);
  }

 private:
  bool full() const { return std::ssize(found_) >= query_.limit; }

  void count_step(std::int64_t rows) {
    if (!query_.pause || (rows_ += rows) < rows_per_pause) return;
    rows_ = 0;
    query_.pause();
  }

  // Where such events may be. A clock that was set back puts one time in several places.
  std::vector<Span> spans() {
    const auto kept = kept_events(database_);
    const Span all{std::max(kept.oldest, query_.after + 1), std::min(kept.newest, query_.before - 1)};
    if (!indexed_ || (!query_.start && !query_.end)) return {all};
    auto blocks = database_.prepare(
        "SELECT block FROM event_blocks WHERE block BETWEEN ? AND ? AND latest_us >= ? AND earliest_us < ? "
        "ORDER BY block");
    blocks.bind(all.first / events_per_block).bind(all.last / events_per_block).bind(start_us_).bind(end_us_);
    std::vector<Span> spans;
    while (blocks.step()) {
      const auto first = blocks.integer(0) * events_per_block;
      if (spans.empty() || spans.back().last + 1 != first) spans.push_back({std::max(first, all.first)});
      spans.back().last = std::min(first + events_per_block - 1, all.last);
    }
    if (query_.newest_first) std::ranges::reverse(spans);
    return spans;
  }

  void take_if_in_time(std::int64_t sequence, std::int64_t time_us) {
    if (time_us >= start_us_ && time_us < end_us_) found_.push_back(sequence);
  }

  void scan(Span span) {
    auto rows =
        database_.prepare(fmt::format("SELECT sequence, time_us, type, camera, {} FROM events WHERE sequence "
                                      "BETWEEN ? AND ? ORDER BY sequence {}",
                                      classes_ != 0 ? "classes" : "0", order_));
    for (rows.bind(span.first).bind(span.last); !full() && rows.step(); count_step(1)) {
      if ((types_.empty() || types_.contains(static_cast<int>(rows.integer(2)))) &&
          (classes_ == 0 || (rows.integer(4) & classes_) != 0) &&
          (cameras_.empty() || cameras_.contains(rows.bytes(3)))) {
        take_if_in_time(rows.integer(0), rows.integer(1));
      }
    }
  }

  // The next event of one camera and kind, or of one kind.
  struct Head {
    std::int64_t sequence = 0;
    std::int64_t time_us = 0;
    std::optional<std::string_view> camera;
    Kind kind;
  };

  Statement prepare_seek(bool by_camera) {
    const char* const of_any = by_camera ? "events_by_camera_and_type" : "events_by_type";
    const char* const of_some = by_camera ? "events_by_camera_and_classes" : "events_by_classes";
    // SQLite takes a partial index only for a statement that repeats its condition.
    return database_.prepare(fmt::format(
        "SELECT sequence, time_us FROM events INDEXED BY {} WHERE {}{}type = ? AND sequence BETWEEN ? AND ? "
        "ORDER BY sequence {} LIMIT 1",
        classes_ == 0 ? of_any : of_some, by_camera ? "camera = ? AND " : "",
        classes_ == 0 ? "" : "classes > 0 AND classes = ? AND ", order_));
  }

  // Whether the span has such an event, which is then the statement's row.
  bool find(Statement& seek, std::optional<std::string_view> camera, Kind kind, Span span) {
    count_step(rows_per_seek);
    seek.reset();
    if (camera) seek.bind(*camera);
    if (kind.classes != 0) seek.bind(kind.classes);
    return seek.bind(kind.type).bind(span.first).bind(span.last).step();
  }

  // An index holds the events of each pair in order. SQLite would gather those of all the pairs and sort
  // them, so they are merged here.
  void merge(Span span) {
    auto seek = prepare_seek(!cameras_.empty());
    auto seek_anywhere = prepare_seek(false);
    const auto later = [&](const Head& a, const Head& b) {
      return query_.newest_first ? a.sequence < b.sequence : a.sequence > b.sequence;
    };
    std::priority_queue<Head, std::vector<Head>, decltype(later)> heads(later);
    const auto advance = [&](std::optional<std::string_view> camera, Kind kind) {
      if (find(seek, camera, kind, span)) heads.push({seek.integer(0), seek.integer(1), camera, kind});
    };
    for (const Kind kind : kinds_) {
      if (cameras_.empty()) advance({}, kind);
      if (cameras_.size() > 1 && !find(seek_anywhere, {}, kind, span)) continue;
      for (const auto camera : cameras_) advance(camera, kind);
    }
    while (!full() && !heads.empty()) {
      const Head head = heads.top();
      heads.pop();
      take_if_in_time(head.sequence, head.time_us);
      span = query_.newest_first ? Span{span.first, head.sequence - 1} : Span{head.sequence + 1, span.last};
      advance(head.camera, head.kind);
    }
  }

  Database& database_;
  const EventQuery& query_;
  const bool indexed_;
  const char* const order_;
  const std::int64_t start_us_;
  const std::int64_t end_us_;
  const std::set<std::string_view> cameras_;
  const ClassSet classes_;
  std::set<int> types_;  // empty only if the cameras and the classes are
  std::vector<Kind> kinds_;
  std::vector<std::int64_t> found_;
  std::int64_t rows_ = 0;
};

}  // namespace

std::vector<std::int64_t> find_events(Database& database, const EventQuery& query) {
  if (query.limit == 0) return {};
  return Search(database, query).run();
}

}  // namespace ocelli
