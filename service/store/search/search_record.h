#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "pipeline/base/periodic_task.h"
#include "pipeline/scene/search/intake.h"
#include "pipeline/scene/search/moments.h"
#include "service/store/search/record_file.h"
#include "service/store/search/record_folder.h"

namespace ocelli {

// Where each camera saw something, second by second. The latest minutes are in memory and in a journal, and
// are then sealed in one file for all cameras, so the disk is only ever written in sequence. No failure of
// the disk stops anything: what could not be kept reads as not watched. Any thread may call it; it writes on
// its own.
class SearchRecord {
 public:
  static constexpr Seconds write_interval{2};

  // Seals what an earlier run left. Without a folder it keeps nothing. It ages by `steady_clock`.
  explicit SearchRecord(const SearchOptions& options,
                        std::function<Instant()> steady_clock = Instant::clock::now);
  // Writes what is waiting.
  ~SearchRecord();
  SearchRecord(const SearchRecord&) = delete;
  SearchRecord& operator=(const SearchRecord&) = delete;

  bool enabled() const { return enabled_; }
  // Never waits for the disk.
  void observe(const std::string& camera, const FrameReport& frame) {
    if (enabled_) intake_.observe(camera, frame);
  }
  // Takes the step that its own thread repeats: writes what is waiting, seals if that is due, and removes
  // what is too old.
  void write();

  // Unless empty, `pause` is called between files, and may throw to end the search.
  search::Page find(const std::string& camera, const search::Query& query,
                    const std::function<void()>& pause = {});
  // Of whole seconds. Throws if the disk refuses.
  void erase(const std::string& camera, std::optional<UtcTime> start, std::optional<UtcTime> end);
  std::uintmax_t bytes() const { return folder_.bytes(); }

 private:
  void recover();
  std::int64_t running_seconds() const;
  search::ByCamera take_waiting();
  void remember(const search::ByCamera& encoded);
  void seal();
  search::Sightings read(const search::RecordName& name, const std::string& camera);

  const SearchOptions options_;
  const bool enabled_;
  const std::function<Instant()> steady_clock_;
  const Instant started_;
  search::Intake intake_;
  search::RecordFolder folder_;

  std::mutex write_mutex_;            // held by whatever changes the folder, and guards the next five
  std::int64_t earlier_seconds_ = 0;  // of running, before `started_`
  std::int64_t stamp_ = 0;            // of the open minutes
  std::size_t open_bytes_ = 0;
  FailureLog write_failures_{"the search record was not stored"};
  FailureLog seal_failures_{"some minutes of the search record are lost"};

  // After `write_mutex_`, and before the intake's and the folder's. Either of the two allows reading `open_`.
  std::mutex mutex_;
  search::ByCamera open_;  // each camera's encoded sightings, one text after another
  FailureLog read_failures_{"a part of the search record is left out"};

  std::optional<PeriodicTask> writer_;
};

}  // namespace ocelli
