// Times a day's report among ever more stored counts. The ceiling is reading the same rows and no more.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "service/api/count_page.h"
#include "service/model/convert.h"
#include "service/store/count_table.h"
#include "service/store/count_writer.h"
#include "service/store/state_folder.h"
#include "service/store/store.h"

namespace ocelli::bench {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr int cameras = 1000;
constexpr int trials = 7;

double milliseconds(const auto& work) {
  const Instant start = Instant::clock::now();
  work();
  return Seconds(Instant::clock::now() - start).count() * 1e3;
}

double median_milliseconds(const auto& work) {
  std::array<double, trials> times{};
  for (double& time : times) time = milliseconds(work);
  std::ranges::sort(times);
  return times[trials / 2];
}

// Each camera has a line that people and vehicles cross both ways in nearly every slot, and a zone with
// people.
void count_a_day(Store& store, UtcTime day) {
  auto settings = std::make_shared<AnalysisSettings>();
  settings->lines.push_back({"gate", {0.5, 0}, {0.5, 1}});
  settings->zones.push_back({"yard", {{0, 0}, {1, 0}, {0, 1}}});
  std::mt19937 random(1);
  for (auto hour = day; hour < day + 24h; hour += 1h) {
    std::vector<CountPiece> pieces;
    for (int index = 0; index < cameras * slots_per_hour; ++index) {
      CountPiece& piece =
          pieces.emplace_back(CountPiece{fmt::format("camera-{:04}", index % cameras),
                                         hour + index / cameras * count_slot, settings, count_slot});
      const std::chrono::seconds occupied(random() % 300);
      const CountPiece::Presence people{2 * occupied, occupied, 3};
      piece.zones.push_back({people, {}, people});
      piece.tallies[{Counted::Kind::visit, "yard", ObjectClass::person}] = static_cast<int>(random() % 10);
      for (const auto way : {Counted::Kind::forward, Counted::Kind::backward}) {
        for (const auto kind : {ObjectClass::person, ObjectClass::vehicle})
          piece.tallies[{way, "gate", kind}] = static_cast<int>(random() % 10);
      }
    }
    store.write([&](Database& database) { write_counts(database, pieces, 800); });
  }
}

void copy_day(Store& store, UtcTime day, int days_later) {
  store.write([&](Database& database) {
    const auto where = fmt::format("WHERE hour BETWEEN {0} AND {0} + 23", hour_of(day));
    database.execute(
        fmt::format("INSERT INTO counts SELECT hour + {0}, camera, message FROM counts {1};"
                    "INSERT INTO counted_hours SELECT hour + {0} FROM counted_hours {1}",
                    24 * days_later, where));
  });
}

// As far as the bytes of its replies.
void report(const fs::path& file, UtcTime day, const std::string& camera) {
  Database database(file, Database::Access::read_only);
  v1::GetCountsRequest request;
  request.set_time_zone("Europe/Paris");
  *request.mutable_start_time() = to_message(day);
  *request.mutable_end_time() = to_message(day + 24h);
  if (!camera.empty()) request.add_cameras(camera);
  int series = 0;
  do {
    CountPage page(request);
    database.transaction([&] {
      CountReader reader(database, page.query());
      const auto reply = page.build(reader.cameras(), std::bind_front(&CountReader::read, &reader));
      if (!reply.SerializeAsString().empty() && reply.series(0).counts(23).has_count())
        series += reply.series_size();
      request.set_page_token(reply.next_page_token());
    });
  } while (!request.page_token().empty());
  if (series != (camera.empty() ? cameras : 1)) throw std::runtime_error("the report lacks counts");
}

void drop_from_cache(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  fdatasync(descriptor);
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  close(descriptor);
}

void measure(const fs::path& file, UtcTime day, int days) {
  drop_from_cache(file);
  const double cold = milliseconds([&] { report(file, day, {}); });
  const double all = median_milliseconds([&] { report(file, day, {}); });
  const double one = median_milliseconds([&] { report(file, day, "camera-0500"); });
  const double bare = median_milliseconds([&] {
    Database database(file, Database::Access::read_only);
    auto rows = database.prepare("SELECT message FROM counts WHERE hour BETWEEN ? AND ?");
    for (rows.bind(hour_of(day)).bind(hour_of(day) + 23); rows.step();) rows.bytes(0);
  });
  fmt::print("{:>5} {:>9.0f} {:>9.0f} {:>9.0f} {:>9.1f} {:>16.0f}\n", days, all, cold, bare, one,
             static_cast<double>(database_bytes(file)) / days / cameras);
}

double nanoseconds_a_frame() {
  auto settings = std::make_shared<AnalysisSettings>();
  settings->lines.resize(1);
  settings->zones.resize(1);
  std::vector<std::string> ids(cameras);
  for (int index = 0; index < cameras; ++index) ids[index] = fmt::format("camera-{:04}", index);
  CountRecorder recorder;
  FrameReport frame{.occupants = {{0, 1, 0, 0}}, .settings = settings};
  constexpr int frames = 250;
  return median_milliseconds([&] {
           for (int each = 0; each < frames; ++each) {
             frame.time += 40ms;
             for (const auto& id : ids) recorder.observe(id, frame);
           }
         }) *
         1e6 / frames / cameras;
}

void run(const fs::path& folder) {
  create_directories(folder);
  const fs::path file = StateFolder::database_in(folder);
  const UtcTime first = std::chrono::floor<std::chrono::days>(UtcTime::clock::now()) - 370 * 24h;
  fmt::print("A frame: {:.0f} ns\n{:>5} {:>9} {:>9} {:>9} {:>9} {:>16}\n", nanoseconds_a_frame(), "Days",
             "All, ms", "Cold, ms", "Bare, ms", "One, ms", "Camera-day, B");
  for (int days = 1; const int wanted : {37, 370}) {
    {
      Store store(file);
      if (days == 1) count_a_day(store, first);
      for (; days < wanted; ++days) copy_day(store, first, days);
    }
    measure(file, first + days / 2 * 24h, days);
  }
}

}  // namespace
}  // namespace ocelli::bench

int main(int count, char** arguments) try {
  if (count != 2 || std::filesystem::exists(arguments[1])) {
    std::fputs("usage: ocelli_counts_bench NEW_FOLDER\nIt leaves a state folder of about 4 GB there.\n",
               stderr);
    return 2;
  }
  ocelli::bench::run(arguments[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
