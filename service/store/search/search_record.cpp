#include "service/store/search/search_record.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <fstream>

#include "pipeline/scene/search/coding.h"
#include "service/store/search/record_erasure.h"

namespace ocelli {
namespace {

using namespace search;

// A longer time would deflate a little better, but hold more memory.
constexpr double longest_open_seconds = 300;
constexpr std::size_t most_open_bytes = 64 << 20;
// Files are removed whole, so none may be more than this share of a short age or a small quota.
constexpr int least_files = 8;
constexpr double seconds_per_day = 86'400;
// A search asks for times out of order by no more than this, so it may forget the blocks before.
constexpr std::int64_t look_back_seconds = 4000;

Sightings decode_all(std::string_view texts) {
  Sightings all;
  for (ByteReader reader(texts); !reader.rest().empty();) all.append(decode(reader.text()));
  return all;
}

void attempt(FailureLog& failures, const std::function<void()>& work) try {
  work();
  failures.succeeded();
} catch (const std::exception& error) {
  failures.failed(error.what(), Instant::clock::now());
}

}  // namespace

SearchRecord::SearchRecord(const SearchOptions& options, std::function<Instant()> steady_clock)
    : options_(options),
      enabled_(options.enabled && !options.folder.empty()),
      steady_clock_(std::move(steady_clock)),
      started_(steady_clock_()),
      folder_(options) {
  if (options.folder.empty()) return;
  attempt(seal_failures_, [this] { recover(); });
  stamp_ = earlier_seconds_ = folder_.next_stamp();
  writer_.emplace("the search record was not stored", write_interval,
                  [this](const std::stop_token&) { write(); });
}

SearchRecord::~SearchRecord() {
  writer_.reset();
  write();
}

void SearchRecord::recover() {
  for (const RecordName& journal : folder_.take_stock()) {
    stamp_ = journal.stamp;
    attempt(read_failures_, [&] {
      std::ifstream file(folder_.path_of(journal), std::ios::binary);
      const std::string bytes(std::istreambuf_iterator<char>(file), {});
      for (const ByCamera& entry : read_journal(bytes)) remember(entry);
    });
    seal();
  }
}

std::int64_t SearchRecord::running_seconds() const {
  return earlier_seconds_ + std::chrono::floor<std::chrono::seconds>(steady_clock_() - started_).count();
}

void SearchRecord::write() {
  if (options_.folder.empty()) return;
  const std::lock_guard lock(write_mutex_);
  const ByCamera taken = take_waiting();
  const double max_age = options_.max_age_days * seconds_per_day;
  attempt(write_failures_, [&] {
    // An empty journal still carries the running time over a restart.
    if (!taken.empty() || bytes() > 0) folder_.append(stamp_, taken.empty() ? "" : journal_entry(taken));
    if (const auto dropped = intake_.take_dropped())
      throw Error(ErrorCode::unavailable, fmt::format("it fell behind, and left out {} frames", dropped));
  });
  const auto open_seconds = static_cast<double>(running_seconds() - stamp_);
  const bool due = open_seconds >= std::min(longest_open_seconds, max_age / least_files) ||
                   open_bytes_ >= std::min(most_open_bytes, options_.quota_bytes / least_files);
  try {
    if (due) seal();
    folder_.remove_old(running_seconds() - static_cast<std::int64_t>(max_age));
  } catch (const Error& error) {
    seal_failures_.failed(error.what(), Instant::clock::now());
  }
}

// Under the lock, so that a search finds each sighting in one place or the other.
ByCamera SearchRecord::take_waiting() {
  ByCamera encoded;
  const std::lock_guard lock(mutex_);
  for (const auto& [camera, sightings] : intake_.take()) encoded[camera] = encode(sightings);
  remember(encoded);
  return encoded;
}

void SearchRecord::remember(const ByCamera& encoded) {
  for (const auto& [camera, bytes] : encoded) {
    put_text(open_[camera], bytes);
    open_bytes_ += camera.size() + bytes.size();
  }
}

// The open minutes end, whether or not the disk takes them. Throws if their journal cannot be removed.
void SearchRecord::seal() {
  attempt(seal_failures_, [&] {
    RecordName name{stamp_, {end_of_time, 0}};
    ByCamera blocks;
    for (const auto& [camera, texts] : open_) {
      Sightings all = decode_all(texts);
      if (all.empty()) continue;
      all.tidy();
      const Period extent = all.extent();
      name.period = {std::min(name.period.start, extent.start), std::max(name.period.end, extent.end)};
      blocks[camera] = make_block(all);
    }
    if (!blocks.empty()) folder_.put(name, make_sealed(blocks));
  });
  {
    const std::lock_guard lock(mutex_);
    open_.clear();
  }
  open_bytes_ = 0;
  folder_.remove({std::exchange(stamp_, std::max(stamp_ + 1, running_seconds()))});
}

Sightings SearchRecord::read(const RecordName& name, const std::string& camera) try {
  const std::string block = SealedFile(folder_.path_of(name)).block(camera);
  return block.empty() ? Sightings() : read_block(block);
} catch (const Error& error) {
  const std::lock_guard lock(mutex_);
  if (error.code() != ErrorCode::not_found)
    read_failures_.failed(folder_.path_of(name).string() + ": " + error.what(), Instant::clock::now());
  return {};
}

Page SearchRecord::find(const std::string& camera, const Query& query, const std::function<void()>& pause) {
  std::unique_lock lock(mutex_);
  const std::string texts = open_.contains(camera) ? open_.at(camera) : "";
  Sightings waiting = intake_.waiting(camera);
  lock.unlock();
  Sightings latest = decode_all(texts);
  latest.append(std::move(waiting));
  // After those, as minutes leave the memory only once they are in a file.
  const auto names = folder_.sealed(
      {query.period.start - look_back_seconds,
       std::min(query.period.end, query.period.start + 2 * page_seconds) + 2 * look_back_seconds});

  std::map<const RecordName*, Sightings> blocks;
  return find_moments(query, [&](Period period) {
    std::erase_if(blocks, [&](const auto& block) {
      return block.first->period.end < period.start - look_back_seconds;
    });
    Sightings all;
    for (const RecordName& name : names) {
      if (!name.period.meets(period)) continue;
      if (pause) pause();
      if (!blocks.contains(&name)) blocks[&name] = read(name, camera);
      all.append(blocks[&name]);
    }
    if (!latest.empty() && latest.extent().meets(period)) all.append(latest);
    all.tidy();
    return all;
  });
}

void SearchRecord::erase(const std::string& camera, std::optional<UtcTime> start,
                         std::optional<UtcTime> end) {
  const Period period{start ? second_of(*start) : 0, end ? second_from(*end) : end_of_time};
  if (!writer_ || (start && start == end)) return;
  const std::lock_guard lock(write_mutex_);
  take_waiting();
  seal();
  erase_sealed(folder_, camera, period);
}

}  // namespace ocelli
