#include "service/transport/http/seating.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "vision/error.h"

namespace ocelli {

void Seating::Seat::use_for(Use use) {
  const std::lock_guard lock(seating_.mutex_);
  if (use_ == Use::dropped) {
    if (use == Use::waiting) return;
    throw Error(ErrorCode::unavailable, "the connection was dropped");
  }
  const int limit = use == Use::call ? seating_.limits_.calls : seating_.limits_.streams;
  if (use != Use::waiting && seating_.count(use) >= limit) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("{} {} are open over HTTP already, which is the limit; try again later", limit,
                            use == Use::call ? "calls" : "streams"));
  }
  use_ = use;
  seating_.changed_.notify_all();
}

Seating::~Seating() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(1),
                    [&] { return count(Use::call) + count(Use::stream) == 0; });
  for (auto& seat : seats_) drop(seat);
  lock.unlock();
  for (auto& seat : seats_) seat.thread_.join();
}

int Seating::count(Use use) const {
  return static_cast<int>(
      std::count_if(seats_.begin(), seats_.end(), [&](const Seat& seat) { return seat.use_ == use; }));
}

void Seating::drop(Seat& seat) {
  if (seat.use_ == Use::finished) return;
  shutdown(seat.socket_, SHUT_RDWR);
  seat.use_ = Use::dropped;
}

void Seating::adopt(int socket) {
  std::unique_lock lock(mutex_);
  // A dropped connection's thread ends as soon as it is scheduled.
  changed_.wait(lock, [&] { return count(Use::dropped) < limits_.connections; });
  seats_.remove_if([](const Seat& seat) { return seat.use_ == Use::finished; });
  if (std::ssize(seats_) - count(Use::dropped) >= limits_.connections) {
    drop(*std::find_if(seats_.begin(), seats_.end(),
                       [](const Seat& seat) { return seat.use_ == Use::waiting; }));
  }
  auto& seat = seats_.emplace_back(*this, socket);
  try {
    seat.thread_ = std::jthread([this, &seat] { run(seat); });
  } catch (const std::system_error&) {
    seats_.pop_back();
    close(socket);
  }
}

void Seating::run(Seat& seat) {
  serve_(seat);
  const std::lock_guard lock(mutex_);
  close(seat.socket_);
  seat.use_ = Use::finished;
  changed_.notify_all();
}

}  // namespace ocelli
