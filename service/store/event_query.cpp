#include "service/store/event_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <set>

#include "ocelli/v1/event.pb.h"
#include "service/model/event_kinds.h"
#include "service/model/object_classes.h"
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
  ClassSet classes = 0;    // 0 stands for any
  std::string_view place;  // as does empty
};

// The zones or the lines that a query asks of this type of event.
const std::set<std::string>& places_of(const EventQuery& query, int type) {
  static const std::set<std::string> none;
  const std::string& details = kind_of(static_cast<v1::Event::Type>(type)).details();
  if (details == "visit") return query.zones;
  return details == "crossing" ? query.lines : none;
}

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
    if (types_.empty() && (!cameras_.empty() || classes_ != 0 || by_place_)) {
      for (int type = v1::Event::Type_MIN; type <= v1::Event::Type_MAX; ++type) types_.insert(type);
    }
    if (by_place_) std::erase_if(types_, [&](int type) { return places_of(query, type).empty(); });
    for (const int type : types_) {
      for (const std::string& place : places_of(query, type)) placed_kinds_.push_back({type, 0, place});
      if (classes_ == 0) kinds_.push_back({type});
      for (ClassSet set = 1; set <= all_classes; ++set) {
        if ((set & classes_) != 0) kinds_.push_back({type, set});
      }
    }
  }

  std::vector<std::int64_t> run() && {
    if (classes_ != 0 && database_.version() < 3) return {};
    if (by_place_ && types_.empty()) return {};
    // Events of earlier versions are in no index of places, and are found by their type.
    const std::int64_t unplaced = by_place_ && database_.version() >= 4
                                      ? database_.integer("SELECT last_without_place FROM last_write")
                                      : std::numeric_limits<std::int64_t>::max() - 1;
    for (const Span span : spans()) {
      const Span newer{std::max(span.first, unplaced + 1), span.last};
      if (query_.newest_first) search(newer, placed_kinds_);
      search({span.first, std::min(span.last, unplaced)}, kinds_);
      if (!query_.newest_first) search(newer, placed_kinds_);
    }
    return std::move(found_);
  }

 private:
  void search(Span span, const std::vector<Kind>& kinds) {
    if (full() || span.first > span.last) return;
    // Few of the sets of classes occur, and each of the others costs one seek and not one for each camera.
    const auto seeks = std::max(std::ssize(kinds), std::ssize(cameras_) * std::ssize(types_));
    if (indexed_ && seeks > 0 && span.last - span.first > rows_per_seek * seeks) {
      merge(span, kinds);
    } else {
      scan(span);
    }
  }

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

  // No index has both the places and the classes.
  bool is_at_place(std::int64_t sequence) {
    if (!message_) message_.emplace(database_.prepare("SELECT message FROM events WHERE sequence = ?"));
    count_step(rows_per_seek);
    v1::Event event;
    return message_->reset().bind(sequence).step() && event.ParseFromString(message_->bytes(0)) &&
           places_of(query_, event.type()).contains(place_of(event)) &&
           (classes_ == 0 || (set_of(classes_of(event)) & classes_) != 0);
  }

  void take_if_wanted(std::int64_t sequence, std::int64_t time_us) {
    if (time_us >= start_us_ && time_us < end_us_ && (!by_place_ || is_at_place(sequence)))
      found_.push_back(sequence);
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
        take_if_wanted(rows.integer(0), rows.integer(1));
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

  // For kinds like this one.
  Statement prepare_seek(bool by_camera, Kind kind) {
    const bool by_place = !kind.place.empty();
    const char* const by_kind = kind.classes != 0 ? "classes" : "type";
    // SQLite takes a partial index only for a statement that repeats its condition.
    return database_.prepare(fmt::format(
        "SELECT sequence, time_us FROM events INDEXED BY events_by_{}{} WHERE {}{}{}type = ? "
        "AND sequence BETWEEN ? AND ? ORDER BY sequence {} LIMIT 1",
        by_camera ? "camera_and_" : "", by_place ? "place" : by_kind, by_camera ? "camera = ? AND " : "",
        kind.classes != 0 ? "classes > 0 AND classes = ? AND " : "", by_place ? "place = ? AND " : "",
        order_));
  }

  // Whether the span has such an event, which is then the statement's row.
  bool find(Statement& seek, std::optional<std::string_view> camera, Kind kind, Span span) {
    count_step(rows_per_seek);
    seek.reset();
    if (camera) seek.bind(*camera);
    if (kind.classes != 0) seek.bind(kind.classes);
    if (!kind.place.empty()) seek.bind(kind.place);
    return seek.bind(kind.type).bind(span.first).bind(span.last).step();
  }

  // An index holds the events of each pair in order. SQLite would gather those of all the pairs and sort
  // them, so they are merged here.
  void merge(Span span, const std::vector<Kind>& kinds) {
    auto seek = prepare_seek(!cameras_.empty(), kinds.front());
    auto seek_anywhere = prepare_seek(false, kinds.front());
    const auto later = [&](const Head& a, const Head& b) {
      return query_.newest_first ? a.sequence < b.sequence : a.sequence > b.sequence;
    };
    std::priority_queue<Head, std::vector<Head>, decltype(later)> heads(later);
    const auto advance = [&](std::optional<std::string_view> camera, Kind kind) {
      if (find(seek, camera, kind, span)) heads.push({seek.integer(0), seek.integer(1), camera, kind});
    };
    for (const Kind kind : kinds) {
      if (cameras_.empty()) advance({}, kind);
      if (cameras_.size() > 1 && !find(seek_anywhere, {}, kind, span)) continue;
      for (const auto camera : cameras_) advance(camera, kind);
    }
    while (!full() && !heads.empty()) {
      const Head head = heads.top();
      heads.pop();
      take_if_wanted(head.sequence, head.time_us);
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
  const bool by_place_ = !query_.zones.empty() || !query_.lines.empty();
  std::set<int> types_;  // empty only if nothing but time is asked for
  std::vector<Kind> kinds_;
  std::vector<Kind> placed_kinds_;
  std::optional<Statement> message_;
  std::vector<std::int64_t> found_;
  std::int64_t rows_ = 0;
};

}  // namespace

std::vector<std::int64_t> find_events(Database& database, const EventQuery& query) {
  if (query.limit == 0) return {};
  return Search(database, query).run();
}

}  // namespace ocelli
