#include "pipeline/scene/search/coding.h"

#include <bit>
#include <limits>

#include "vision/error.h"

namespace ocelli::search {
namespace {

constexpr int cell_count = grid_side * grid_side;
constexpr std::int64_t last_tick = end_of_time * ticks_per_second - 1;
// Two bytes become a whole grid, so a damaged count must not be believed. This is far more than is written.
constexpr std::int64_t most_seconds = 1 << 16;

void require(bool holds) {
  if (!holds) throw Error(ErrorCode::damaged, "its contents are malformed");
}

// Cells come from boxes, so only their corners are stored: the cells that differ from the parity of their
// neighbours above, to the left, and above to the left. Each is given by its distance from the one before.
void put_cells(std::string& bytes, const Cells& cells) {
  int before = -1;
  for (int row = 0; row < grid_side; ++row) {
    const std::uint32_t change = cells[row] ^ (row > 0 ? cells[row - 1] : 0);
    for (std::uint32_t corners = change ^ change << 1; corners != 0; corners &= corners - 1) {
      const int place = row * grid_side + std::countr_zero(corners);
      put_number(bytes, place - std::exchange(before, place));
    }
  }
  put_number(bytes, 0);
}

Cells take_cells(ByteReader& reader) {
  Cells cells{};
  for (std::int64_t place = -1; const auto distance = reader.number(cell_count - 1 - place);) {
    place += distance;
    cells[place / grid_side] ^= ~0U << place % grid_side;
  }
  for (int row = 1; row < grid_side; ++row) cells[row] ^= cells[row - 1];
  return cells;
}

// A box is stored as the change of its place and size, modulo 256.
void put_box(std::string& bytes, FineBox box, FineBox before) {
  const int across = box.left - before.left;
  const int down = box.top - before.top;
  for (const int change :
       {across, down, box.right - before.right - across, box.bottom - before.bottom - down})
    bytes.push_back(static_cast<char>(change));
}

FineBox take_box(ByteReader& reader, FineBox before) {
  const std::string_view change = reader.take(4);
  const auto unit = [](int sum) { return static_cast<std::uint8_t>(sum); };
  const FineBox box{unit(before.left + change[0]), unit(before.top + change[1]),
                    unit(before.right + change[0] + change[2]), unit(before.bottom + change[1] + change[3])};
  require(box.left <= box.right && box.top <= box.bottom);
  return box;
}

// Times never fall within a list, so each is stored as what it adds to the one before.
void put_time(std::string& bytes, std::int64_t time, std::int64_t& before) {
  put_number(bytes, time - std::exchange(before, time));
}

std::int64_t take_time(ByteReader& reader, std::int64_t& before, std::int64_t last) {
  return before += reader.number(last - before);
}

Trail take_trail(ByteReader& reader, std::int64_t& born) {
  Trail trail;
  trail.key.first = take_time(reader, born, last_tick);
  trail.key.second = reader.number(std::numeric_limits<std::int64_t>::max());
  trail.kind = static_cast<ObjectClass>(reader.number(std::ssize(object_class_names) - 1));
  trail.steps.resize(reader.number(std::ssize(reader.rest()) / 5));
  require(!trail.steps.empty());
  std::int64_t tick = born;
  for (Step& step : trail.steps) step.tick = take_time(reader, tick, last_tick);
  FineBox box;
  for (Step& step : trail.steps) step.box = box = take_box(reader, box);
  return trail;
}

}  // namespace

void put_number(std::string& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<char>(number | 0x80));
  bytes.push_back(static_cast<char>(number));
}

void put_text(std::string& bytes, std::string_view text) {
  put_number(bytes, text.size());
  bytes += text;
}

std::int64_t ByteReader::number(std::int64_t most) {
  std::int64_t value = 0;
  for (int shift = 0;; shift += 7) {
    require(shift < 63 && !rest_.empty());
    const auto byte = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    value |= std::int64_t{byte & 0x7F} << shift;
    if (byte < 0x80) break;
  }
  require(value <= most);
  return value;
}

std::string_view ByteReader::take(std::size_t count) {
  require(count <= rest_.size());
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::string encode(const Sightings& sightings) {
  std::string bytes;
  put_number(bytes, sightings.watched.size());
  for (std::int64_t before = 0; const Period period : sightings.watched) {
    put_time(bytes, period.start, before);
    put_time(bytes, period.end, before);
  }
  put_number(bytes, sightings.foreground.size());
  for (std::int64_t before = 0; const Foreground& each : sightings.foreground)
    put_time(bytes, each.second, before);
  for (const Foreground& each : sightings.foreground) put_cells(bytes, each.cells);
  put_number(bytes, sightings.trails.size());
  for (std::int64_t born = 0; const Trail& trail : sightings.trails) {
    put_time(bytes, trail.key.first, born);
    put_number(bytes, trail.key.second);
    put_number(bytes, static_cast<std::uint64_t>(trail.kind));
    put_number(bytes, trail.steps.size());
    for (std::int64_t tick = born; const Step& step : trail.steps) put_time(bytes, step.tick, tick);
    for (FineBox box; const Step& step : trail.steps) put_box(bytes, step.box, std::exchange(box, step.box));
  }
  return bytes;
}

Sightings decode(std::string_view bytes) {
  ByteReader reader(bytes);
  Sightings sightings;
  sightings.watched.resize(reader.number(most_seconds));
  for (std::int64_t before = 0; Period & period : sightings.watched) {
    period.start = take_time(reader, before, end_of_time);
    period.end = take_time(reader, before, end_of_time);
    require(period.start < period.end);
  }
  sightings.foreground.resize(reader.number(std::min(most_seconds, std::ssize(reader.rest()))));
  for (std::int64_t before = 0; Foreground & each : sightings.foreground)
    each.second = take_time(reader, before, end_of_time - 1);
  for (Foreground& each : sightings.foreground) each.cells = take_cells(reader);
  std::int64_t born = 0;
  for (auto left = reader.number(std::ssize(reader.rest())); left > 0; --left)
    sightings.trails.push_back(take_trail(reader, born));
  require(reader.rest().empty());
  return sightings;
}

}  // namespace ocelli::search
