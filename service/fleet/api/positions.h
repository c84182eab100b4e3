#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "ocelli/v1/event.pb.h"

// Places in the workers' logs, as a fleet's event ids and tokens hold them. Whatever reads one throws
// invalid_argument if it is malformed.
namespace ocelli::fleet {

// A worker that has lost its state numbers its events from 1 again, so the time is part of the id.
struct FleetEventId {
  std::string worker;
  std::int64_t sequence = 0;
  std::uint64_t time_us = 0;

  // Of an event as its worker gave it.
  static FleetEventId of(const std::string& worker, const v1::Event& event);
  static FleetEventId parse(std::string_view id);
  std::string text() const;
  bool operator==(const FleetEventId&) const = default;
};

// Gives a worker's event its id in the fleet, also in the paths of its evidence.
void make_fleet_event(const std::string& worker, v1::Event& event);

// How far one worker's log has been read.
struct Position {
  enum class Kind {
    oldest,  // not at all
    since,   // up to the time in `mark`, in microseconds
    after,   // up to event `sequence`, whose time is in `mark`
    logged,  // up to the worker's own resume token, of `sequence` and the run in `mark`
  };

  Kind kind = Kind::oldest;
  std::int64_t sequence = 0;
  std::uint64_t mark = 0;
  bool operator==(const Position&) const = default;
};

// By worker. The empty name stands for every worker that is not listed.
using Positions = std::map<std::string, Position>;

inline constexpr std::size_t max_positions = 4096;

// As bytes: about 15 for each worker of a StatefulSet.
std::string pack(const Positions& positions);
Positions unpack(std::string_view bytes);

std::string resume_token(const Positions& positions);
Positions resume_positions(std::string_view token);

}  // namespace ocelli::fleet
