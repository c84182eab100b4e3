#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/calibration/known_stream.h"
#include "pipeline/calibration/ledger.h"
#include "service/node/station.h"

namespace ocelli {

// A camera, with all that decides whether and where it runs.
struct Tenant {
  CameraSpec spec;
  KnownStream stream;
  std::optional<int> pin;  // a station's place
  bool forced = false;
  std::int64_t arrival = 0;  // as in Applicant
  bool waits = false;        // where it does not fit, put() parks it rather than throw
};

struct TenantStatus {
  CameraStatus status;
  std::string device;  // its id; empty while the camera is parked
  std::string learned_profile;
};

struct Drained {
  std::vector<std::string> moved;
  std::vector<std::string> remaining;
};

// Runs cameras on the stations as the ledger allows, and parks the rest. Deciding and booking are one step,
// so that requests cannot overbook. A call that throws has changed nothing. Any thread may call it.
class Dispatcher {
 public:
  // Called once a change has been admitted, and before it takes effect. Returns whether it is to.
  using Commit = std::function<bool()>;

  Dispatcher(const Stations& stations, const LedgerOptions& options);

  // Throws what Engine::check() does, unless some station can run the camera.
  void check(const Tenant& tenant) const;
  // Starts a camera that was admitted in an earlier run, or parks it.
  void restore(const Tenant& tenant);
  // Adds or changes a camera, or throws NoRoom. A parked one that still does not fit is changed all the same.
  // Without `new_stream`, what is known of its stream stays.
  void put(Tenant tenant, bool new_stream, const Commit& commit);
  // Without a station, to the other one with the most headroom. Throws NoRoom.
  void move(const std::string& id, std::optional<int> station, bool force, const Commit& commit);
  // Its open events end with `reason`.
  void remove(const std::string& id, const std::string& reason);

  Drained drain(int station);
  void undrain(int station);
  bool draining(int station) const;

  // The engines' StreamGate.
  DecoderChoice admit(const StreamRequest& request);
  // Takes in the latest costs and limits, starts parked cameras and moves those of draining devices. Call it
  // about once a second.
  void review(Instant now);
  // Streams are let through untouched from now on, so that the engines can be stopped one by one.
  void close();
  // The profiles learned since the last call, by camera.
  std::map<std::string, std::string> take_learned();

  TenantStatus status(const std::string& id) const;
  std::future<FrameReport> snapshot(const std::string& id, PictureRequest pictures);
  std::vector<AccessUnit> history(const std::string& id) const;
  // Those with a share of this hardware, each with a stream if one is known.
  std::vector<RunningCamera> running(int hardware) const;

 private:
  struct Resident {
    Tenant tenant;
    std::vector<bool> able;  // for each station
    int station = -1;        // whose engine has it, also while it is parked
    bool parked = false;
    bool spilled = false;
    bool unsaved = false;  // its learned profile
    std::optional<Decoding> open;
  };

  std::vector<bool> able_stations(const Tenant& tenant) const;
  Applicant applicant_of(const Resident& resident) const;
  void read_allowances();
  std::string reason_of(const Offer& offer) const;
  [[noreturn]] void refuse(const std::string& id, const Offer& offer) const;

  // These alter the engines, and need both mutexes.
  void settle(Resident& resident, const Applicant& applicant, const Offer& offer);
  void run(Resident& resident, const Booking& booking);
  void park(Resident& resident, const std::string& reason);
  void follow_ledger(const std::vector<std::string>& ids);

  const Stations& stations_;
  // A change holds `change_mutex_` throughout, and takes `mutex_` after it only to alter the engines and
  // `residents_` together, so that readers never wait for the disk. Either one allows reading.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  Ledger ledger_;
  std::map<std::string, Resident> residents_;
  bool closed_ = false;
};

}  // namespace ocelli
