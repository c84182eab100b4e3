#include "service/store/store.h"

#include <spdlog/spdlog.h>

#include "service/store/schema.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_idle_readers = 8;
// Readers that overlap without a pause keep the log from starting again, and it would grow without end. A
// backup stays in it for minutes, so the writer waits for them only briefly, and not often.
constexpr std::int64_t long_log_bytes = 32 << 20;
constexpr auto restart_patience = 50ms;
constexpr auto restart_interval = 10s;

}  // namespace

void Store::write(const Work& work) {
  const std::lock_guard lock(write_mutex_);
  if (writer_.version() < schema_version) {
    writer_.transaction([&] { migrate(writer_); });
    spdlog::info("{} was migrated to format {}", path_.string(), schema_version);
  }
  writer_.transaction([&] { work(writer_); });
  if (const auto now = Instant::clock::now(); now >= restart_due_ && log_bytes(path_) > long_log_bytes) {
    writer_.restart_log(restart_patience);
    restart_due_ = now + restart_interval;
  }
}

void Store::read(const Work& work) {
  std::list<Database> mine;
  if (const std::lock_guard lock(idle_mutex_); !idle_.empty()) mine.splice(mine.end(), idle_, idle_.begin());
  Database& reader = mine.empty() ? mine.emplace_back(path_, Database::Access::read_only) : mine.front();
  reader.transaction([&] { work(reader); });
  const std::lock_guard lock(idle_mutex_);
  if (idle_.size() < max_idle_readers) idle_.splice(idle_.begin(), mine);
}

}  // namespace ocelli
