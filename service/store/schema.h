#pragma once

#include <cstdint>

namespace ocelli {

class Database;

inline constexpr int schema_version = 4;

// The table `event_blocks` has the earliest and latest time of each run of this many sequence numbers.
inline constexpr std::int64_t events_per_block = 4096;

// Within a transaction, brings the tables of an earlier version, or an empty database, up to this version.
void migrate(Database& database);

}  // namespace ocelli
