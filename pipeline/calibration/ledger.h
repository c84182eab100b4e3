#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/calibration/capacity.h"
#include "pipeline/resources/no_room.h"

namespace ocelli {

// Which of a Claim's three demands applies. `usual` is in software where the claim has no hardware.
enum class Decoding { usual, shared, spilled };

// A camera, as the ledger knows it. Devices are counted from 0.
struct Applicant {
  std::string id;
  int priority = 0;
  std::int64_t arrival = 0;  // among equal priorities, the earliest goes first
  bool forced = false;       // is given a place even where there is no room
  bool known = true;         // false while its stream is unknown, and its claims therefore empty
  // One for each device: nothing where it cannot run, or is pinned elsewhere.
  std::vector<std::optional<Claim>> claims;
  // Of the decoder that it has open, which it keeps for as long as it stays on its device.
  std::optional<Decoding> open;
};

struct Booking {
  int device = 0;
  Decoding decoding = Decoding::usual;
  Amounts demand;
};

// With neither, every device that could run the camera is draining.
struct Offer {
  std::optional<Booking> booking;
  std::optional<Shortfall> shortfall;  // on the device that comes closest; with a booking, it was forced
};

struct LedgerOptions {
  bool enforce = true;  // without it, every camera fits
  Seconds settle{3};    // for how long room must last before a waiting camera starts
};

// Books what cameras take of each device and of the host that all devices share, and queues those that wait.
// It never takes a running camera's place away. It reads no clock and starts nothing. One thread at a time.
class Ledger {
 public:
  // `hardware` holds a number for each device: those with the same one draw on the same limits.
  Ledger(const std::vector<int>& hardware, const LedgerOptions& options);

  void set_allowance(int device, const Allowance& allowance) { devices_.at(device).allowance = allowance; }
  void set_draining(int device, bool draining) { devices_.at(device).draining = draining; }
  bool draining(int device) const { return devices_.at(device).draining; }

  // Where the camera would go. One that is booked stays if it can, and may always keep what it has.
  Offer offer(const Applicant& applicant) const;
  // Each replaces whatever the camera had.
  void book(const Applicant& applicant, const Booking& booking);
  void queue(const Applicant& applicant);
  void remove(const std::string& id);
  // Takes in what a camera turns out to cost, whether or not that fits. It stays where it is.
  void reprice(const Applicant& applicant);
  // For a camera that was booked in hardware, before the limit on decoders was known, and has been refused
  // one: the other device that it must move to, or why it must wait. Empty for any other, and if it may stay.
  std::optional<Offer> after_refusal(Applicant applicant);

  // Holds room for waiting cameras, by priority, and books those for which it has lasted. Returns their ids.
  std::vector<std::string> advance(Instant now);
  // Books the cameras of draining devices elsewhere, by priority, as far as there is room. Returns their ids.
  std::vector<std::string> evacuate();

  // Empty while it waits.
  std::optional<Booking> booking(const std::string& id) const;
  // Of the device's hardware and of the whole host, with the room that is held for waiting cameras.
  Amounts committed(int device) const;

 private:
  struct Account {
    int hardware = 0;
    Allowance allowance;
    bool draining = false;
    Amounts booked;
    int cameras = 0;
    int unknown = 0;  // of them
  };
  struct Entry {
    Applicant applicant;
    std::optional<Booking> booking;
    bool waiting = false;  // its booking, if it has one, is only held
    std::optional<Instant> room_since;
  };
  struct Candidate;

  Amounts part_on(int device, const std::optional<Booking>& booking) const;
  Candidate candidate(const Applicant& applicant, int device, const Entry* before) const;
  void post(const Entry& entry, int sign);
  void rebook(Entry& entry, const std::optional<Booking>& booking);
  static void sort_by_priority(std::vector<Entry*>& entries);

  LedgerOptions options_;
  std::vector<Account> devices_;
  std::map<std::string, Entry> entries_;
};

}  // namespace ocelli
