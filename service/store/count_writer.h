#pragma once

#include <span>

#include "service/store/count_recorder.h"

namespace ocelli {

class Database;

// Within a transaction, adds the pieces to their cameras' hours, and notes the lines and zones that they show
// to have been renamed. Then removes the oldest hours, a few at a time, while more than `max_age_days` of
// them are kept. Only hours with counts are counted, so no wrong clock and no long stop removes any.
void write_counts(Database& database, std::span<const CountPiece> pieces, double max_age_days);

}  // namespace ocelli
