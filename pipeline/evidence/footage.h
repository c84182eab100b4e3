#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/evidence/framing.h"
#include "pipeline/media/access_unit_history.h"

namespace ocelli {

enum class StreamRole { analysed, main };

// What is known of how a camera's main stream relates to its analysed one.
struct Alignment {
  Seconds lag{};                   // by which the main stream arrives later
  std::optional<Framing> framing;  // empty until their pictures have told
  bool unrelated = false;          // they showed different views
  bool doubted = false;            // what moved was last not found at that lag
  std::optional<Instant> checked;  // empty since either stream last connected
  // A search for the lag is dear, and so is put off for ever longer while it finds none.
  int failed_searches = 0;
  Instant next_search;
};

// The latest seconds of one camera's streams, as packets, and what must be known to make evidence of them. It
// may outlive its camera. Any thread may call it, and no call waits for long.
class Footage {
 public:
  using Hold = AccessUnitHistory::Hold;

  // The camera's side.
  void keep(Seconds length);
  void set_privacy(std::vector<Polygon> areas);
  // Empty without a main stream. Otherwise why that does not stream, or "" while it does.
  void set_main(std::optional<std::string> problem);
  // It is another stream from now on.
  void forget(StreamRole role);
  void connected(StreamRole role);
  void mark_break(StreamRole role);
  void add(StreamRole role, const AccessUnit& unit);
  void close();

  // Keeps what has arrived of both streams since then.
  Hold hold(Instant since);
  // Dated by their own arrival.
  std::vector<KeptUnit> arrivals(StreamRole role) const;
  // Dated as the analysed stream would have shown them.
  std::vector<KeptUnit> units(StreamRole role) const;
  Instant latest_arrival(StreamRole role) const;
  bool closed() const;

  std::optional<std::string> main_problem() const;
  Alignment alignment() const;
  // `change` must be quick, and must not call this.
  void align(const std::function<void(Alignment&)>& change);

  // As drawn on the analysed stream.
  std::vector<Polygon> privacy() const;
  // Those that a main picture of this size may have, for all that is known.
  std::vector<Framing> framings(Size size) const;
  // Where `areas` lie in a stream's picture. While the framing is unknown, that is wherever they may.
  std::vector<Polygon> placed(const std::vector<Polygon>& areas, StreamRole role, Size size) const;

 private:
  AccessUnitHistory& history(StreamRole role) { return histories_.at(static_cast<std::size_t>(role)); }
  const AccessUnitHistory& history(StreamRole role) const {
    return histories_.at(static_cast<std::size_t>(role));
  }

  mutable std::mutex mutex_;  // taken last
  std::array<AccessUnitHistory, 2> histories_;
  std::array<Size, 2> sizes_;
  std::vector<Polygon> privacy_;
  std::optional<std::string> main_problem_;
  Alignment alignment_;
  bool closed_ = false;
};

}  // namespace ocelli
