#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pipeline/evidence/footage.h"

namespace ocelli {

// Access units of one stream that follow on from each other, as far as they are recorded.
struct Run {
  StreamRole role = StreamRole::analysed;
  bool blanked = false;  // its packets must not be stored as they are
  Instant from;          // of a blanked one, what was taken earlier need only be decoded
};

// A few seconds of a run, which become one segment.
struct Chunk {
  std::shared_ptr<const Run> run;
  std::vector<KeptUnit> units;  // may be empty if it is the last
  bool last = false;            // of a blanked run, so that its decoder gives up what it holds
};

// Chooses what is recorded of one camera: its main stream, and the analysed one wherever that is missing. No
// access unit is given twice, however the times that are asked for overlap. One thread at a time.
class Recording {
 public:
  using Outlet = std::function<void(Chunk)>;

  Recording(std::shared_ptr<Footage> footage, Outlet outlet);

  // Gives what has come of the time between the two, neither of which may go back. Call it a few times a
  // second. `spare_main` records the analysed stream instead, which is cheaper to blank.
  void advance(Instant from, Instant until, Instant now, bool spare_main = false);
  // Gives what it holds back for want of a whole segment.
  void flush();
  // Until the next advance(), it holds no packets.
  void rest();
  // After rest(): what it has given no longer counts, and is given again if it is asked for.
  void start_over();

  // All that was taken until then has been given, or is held back.
  Instant covered() const { return covered_; }
  // When it last took something of the analysed stream in place of the main one, and why.
  Instant replaced_until() const { return replaced_until_; }
  const std::string& replacement_reason() const { return replacement_reason_; }

 private:
  class Track {
   public:
    Track(StreamRole role, const Outlet& outlet) : role_(role), outlet_(outlet) {}

    // Returns those that it has taken.
    std::span<const KeptUnit> take(std::span<const KeptUnit> units, Instant from, Instant until, Instant now);
    // What it has not given yet is taken again in the new way.
    void set_blanked(bool blanked);
    void flush();
    void flush_if_old(Instant now);
    void end_run();
    void forget();
    // Its pictures are dated so much later from now on.
    void redate(Instant::duration by);
    bool blanked() const { return blanked_; }
    Instant latest() const { return latest_; }

   private:
    void hold(const KeptUnit& kept, Instant now);

    const StreamRole role_;
    const Outlet& outlet_;
    bool blanked_ = false;
    std::shared_ptr<const Run> run_;
    std::uint64_t next_ = 0;  // the number after the latest that it has taken
    Instant latest_;
    std::vector<KeptUnit> held_;
    std::size_t held_bytes_ = 0;
    Instant held_since_;
  };

  void take_main(Instant until, Instant now, const std::string& missing);
  void take_analysed(Instant until, Instant now, const std::string& reason);

  const std::shared_ptr<Footage> footage_;
  const Outlet outlet_;
  Track main_{StreamRole::main, outlet_};
  Track analysed_{StreamRole::analysed, outlet_};
  Footage::Hold hold_;
  Seconds lag_{};
  Instant covered_;
  Instant main_from_;
  Instant replaced_until_;
  std::string replacement_reason_;
};

}  // namespace ocelli
