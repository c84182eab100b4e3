// Measures the search record: what a frame costs, the disk that a camera takes, and a day's search of one
// busy camera among a thousand, with one day stored and with ten. The busy cameras show the clip that is
// given.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <fstream>

#include "cpu/device.h"
#include "pipeline/capture/clip_reader.h"
#include "pipeline/engine/clip_analysis.h"
#include "service/api/search_request.h"
#include "service/outputs/evidence/moment_evidence.h"
#include "service/store/search/search_record.h"

namespace ocelli::bench {
namespace {

namespace fs = std::filesystem;
using namespace search;
using Frames = std::vector<FrameReport>;

constexpr int cameras = 1000;
constexpr int busy_one_in = 10;
constexpr int searched = cameras - busy_one_in;  // the busy camera that is last in each index
constexpr int event_seconds = 10;
constexpr int trials = 5;
constexpr std::int64_t day = 86'400;
constexpr std::int64_t file_seconds = 300;
constexpr std::int64_t first_second = 20'000 * day;

std::string camera(int number) {
  return fmt::format("camera-{:04}", number);
}

UtcTime at(std::int64_t second) {
  return UtcTime(std::chrono::seconds(second));
}

// Of the whole process, as the record's own thread may take a step too.
double cpu_seconds(const auto& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

Frames analysed(const fs::path& path) {
  Frames frames;
  ClipReader clip(path);
  analyze_clip(*cpu::open_device(), clip,
               {.start = at(first_second),
                .on_frame = [&](const FrameReport& frame) { frames.push_back(frame); },
                .on_event = [](const Event&) {}});
  return frames;
}

Frames quiet(const Frames& like) {
  Frames frames(file_seconds * 10, {.shape = like.at(0).shape, .settings = like.at(0).settings});
  for (int i = 0; i < std::ssize(frames); ++i) frames[i].time = at(first_second) + i * MediaTime(100'000);
  return frames;
}

// Every camera shows the frames once, since a repeat would deflate to nothing.
void record(const char* name, const Frames& frames, const fs::path& folder) {
  std::vector<std::string> ids(cameras);
  for (int i = 0; i < cameras; ++i) ids[i] = camera(i);
  std::atomic<Instant> now;
  SearchRecord record({.folder = folder}, [&] { return now.load(); });
  double observing = 0;
  double writing = 0;
  UtcTime written = frames.front().time;
  for (const FrameReport& frame : frames) {
    observing += cpu_seconds([&] {
      for (const std::string& id : ids) record.observe(id, frame);
    });
    if (frame.time - written < SearchRecord::write_interval) continue;
    written = frame.time;
    writing += cpu_seconds([&] { record.write(); });
  }
  now = Instant(std::chrono::seconds(file_seconds));
  writing += cpu_seconds([&] { record.write(); });
  const double seconds = Seconds(frames.back().time - frames.front().time).count();
  fmt::print("{:<8} {:>10.0f} {:>20.2f} {:>20.0f}\n", name,
             observing * 1e9 / cameras / static_cast<double>(frames.size()), 100 * writing / seconds,
             static_cast<double>(record.bytes()) / cameras / seconds * day / 1024);
}

// A file's worth of the clip over and over, each time mirrored another way and with tracks of its own. Every
// other track is a person.
Sightings looped(const Frames& frames) {
  Observer observer;
  Sightings all;
  const auto length = frames.back().time - frames.front().time + MediaTime(100'000);
  for (int lap = 0; lap * length < std::chrono::seconds(file_seconds); ++lap) {
    const auto mirror = [&](Box& box, Size size) {
      if (lap % 2 == 1) box.x = size.width - box.x - box.width;
      if (lap / 2 % 2 == 1) box.y = size.height - box.y - box.height;
    };
    for (FrameReport frame : frames) {
      frame.time += lap * length;
      for (Blob& blob : frame.result.blobs) mirror(blob.box, frame.shape.analysis());
      for (Track& track : frame.tracks) {
        mirror(track.box, frame.shape.source);
        if (track.id % 2 == 0) track.classification.kind = ObjectClass::person;
      }
      observer.observe(frame);
      all.append(observer.take());
    }
  }
  all.tidy();
  all.erase({first_second + file_seconds, end_of_time});
  return all;
}

void advance(Sightings& sightings) {
  for (Period& period : sightings.watched) period = {period.start + file_seconds, period.end + file_seconds};
  for (Foreground& each : sightings.foreground) each.second += file_seconds;
  for (Trail& trail : sightings.trails) {
    trail.key.first += file_seconds * ticks_per_second;
    for (Step& step : trail.steps) step.tick += file_seconds * ticks_per_second;
  }
}

// Adds a day, from where `busy` is now.
void fill_day(const fs::path& folder, Sightings& busy) {
  RecordFolder files({.folder = folder});
  for (std::int64_t left = day; left > 0; left -= file_seconds, advance(busy)) {
    const std::string busy_block = make_block(busy);
    const std::string quiet_block = make_block({busy.watched});
    ByCamera blocks;
    for (int i = 0; i < cameras; ++i) blocks[camera(i)] = i % busy_one_in == 0 ? busy_block : quiet_block;
    files.put({busy.extent().start - first_second, busy.extent()}, make_sealed(blocks));
  }
}

void evict_from_memory(const fs::path& folder) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    const int file = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
  }
}

// Of the camera that is searched, each with an empty file for its picture.
void add_events(EventLog& log, const fs::path& evidence, std::int64_t start) {
  create_directories(evidence);
  std::int64_t sequence = log.newest();
  for (std::int64_t second = start; second < start + day; second += event_seconds) {
    log.append({.type = EventType::line_crossed,
                .camera = camera(searched),
                .time = at(second),
                .place = "gate",
                .direction = Direction::forward,
                .awaits_picture = true});
    std::ofstream(evidence / EvidenceFile{{++sequence, to_us(at(second))}}.name()).flush();
  }
  log.flush();
}

// All pages of the first day, and their evidence. It returns the milliseconds and the moments.
std::pair<double, std::size_t> search_day(SearchRecord& record, EventLog& log, const EvidenceCatalog& catalog,
                                          Query query) {
  query.period = {first_second, first_second + day};
  query.limit = 1000;
  std::size_t moments = 0;
  const Instant start = Instant::clock::now();
  while (query.period.start < query.period.end) {
    const Page page = record.find(camera(searched), query);
    MomentEvidence evidence(log, catalog, camera(searched), {}, at(query.period.start), at(page.end), [] {});
    int events = 0;
    for (const Moment& moment : page.moments) {
      v1::Moment message = to_message(moment);
      evidence.add_to(message);
      events += message.events_size();
    }
    if (events == 0) throw std::runtime_error("no moment of a page has any evidence");
    moments += page.moments.size();
    query.period.start = page.end;
  }
  return {Seconds(Instant::clock::now() - start).count() * 1e3, moments};
}

void time_searches(const fs::path& folder, EventLog& log, int days) {
  const Polygon corner{{0.75, 0.25}, {1, 0.25}, {1, 0.5}, {0.75, 0.5}};
  SearchRecord record({.folder = folder / "search"});
  const EvidenceCatalog catalog({folder / "evidence"}, log.newest());
  for (const auto& [name, query] : {std::pair("the whole picture", Query{}),
                                    {"a region", {.region = corner}},
                                    {"people in it", {.region = corner, .classes = {ObjectClass::person}}}}) {
    evict_from_memory(folder / "search");
    const auto [cold, moments] = search_day(record, log, catalog, query);
    std::vector<double> warm(trials);
    const double cpu = cpu_seconds([&, &asked = query] {
      for (double& each : warm) each = search_day(record, log, catalog, asked).first;
    });
    std::ranges::sort(warm);
    fmt::print("{:>4} {:>8} {:<18} {:>8} {:>12.0f} {:>12.0f} {:>8.0f}\n", days, record.bytes() >> 20, name,
               moments, warm[trials / 2], cold, cpu * 1e3 / trials);
  }
}

void run(const fs::path& clip, const fs::path& folder) {
  const Frames frames = analysed(clip);
  fmt::print("{:<8} {:>10} {:>20} {:>20}\n", "Cameras", "Frame, ns", "Writer, % of a core",
             "A camera's day, KiB");
  record("quiet", quiet(frames), folder / "quiet");
  record("busy", frames, folder / "busy");

  fmt::print("\n{:>4} {:>8} {:<18} {:>8} {:>12} {:>12} {:>8}\n", "Days", "MiB", "A day's search of",
             "Moments", "Cached, ms", "Uncached, ms", "CPU, ms");
  Sightings busy = looped(frames);
  Store store(folder / "ocelli.db");
  EventLog log(store, {});
  for (int days = 1; days <= 10; ++days) {
    add_events(log, folder / "evidence", busy.extent().start);
    fill_day(folder / "search", busy);
    if (days == 1 || days == 10) time_searches(folder, log, days);
  }
}

}  // namespace
}  // namespace ocelli::bench

int main(int count, char** arguments) {
  if (count != 3 || std::filesystem::exists(arguments[2])) {
    std::fputs("usage: ocelli_search_bench CLIP NEW_FOLDER\n", stderr);
    return 2;
  }
  int code = 0;
  try {
    ocelli::bench::run(arguments[1], arguments[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    code = 1;
  }
  std::error_code ignored;
  std::filesystem::remove_all(arguments[2], ignored);
  return code;
}
