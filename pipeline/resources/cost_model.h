#pragma once

#include <optional>
#include <string>

#include "pipeline/resources/costs.h"
#include "pipeline/resources/evidence_costs.h"
#include "pipeline/resources/look_costs.h"
#include "pipeline/resources/reservation.h"
#include "pipeline/resources/workload.h"

namespace ocelli {

enum class DeviceKind;

// What one frame takes, in each resource's unit times seconds. Shedding frames saves this and nothing else.
struct FrameCost {
  Amounts decoded;
  Amounts analysed;
};

// The streams of one codec for which a shared decoder was seen to give exactly a private one's pictures.
struct SharedKinds {
  bool plain = false;  // as DecodingCosts::plain() says
  bool others = false;

  bool operator==(const SharedKinds&) const = default;
};

struct Reception {
  Amounts amounts;
  double simulator_cores = 0;  // the part of their host_cpu that the simulator takes
};

// What a stream takes of the network in a second, with its packets' headers.
double network_bits(const StreamInfo& stream);

// Says what cameras cost on one device, from numbers alone, so also for a device that is not here.
struct CostModel {
  std::string device;  // its name, for errors
  Calibration calibration;
  DecoderCaps caps;
  Amounts scale = Amounts::all(1);  // of every cost, from what real cameras were seen to take
  bool simulated = false;           // a simulator on the same host sends the cameras, and takes CPU too
  double software_scale = 1;        // of decoding in software, in place of the scale of host_cpu
  double software_margin = 1;  // times which that is booked, for the moments in which the cores are slower
  std::array<SharedKinds, calibrated_codecs.size()> sharing{};
  LookCosts looks;        // not part of the calibration, which is kept for starts with any model
  double look_scale = 1;  // of the network's time, in place of the scale of the resource that it runs on
  // A camera's looks, as a share of those that it asks for while something moves. Crowds can make it over 1.
  double busy_share = default_busy_share;
  EvidenceCosts evidence;

  // For a device that nobody has calibrated: its frames' costs are roughly in the right proportions.
  static CostModel typical(DeviceKind kind);

  // These two take `none` for the route that the camera would have on an idle device, and cost no decoding on
  // a route that was not calibrated.
  FrameCost frame_cost(const StreamInfo& stream, const AnalysisSettings& settings, DecodeRoute route) const;
  Amounts cost(const Workload& workload, DecodeRoute route) const;

  // On every route that is open to it. Empty if its choice of decoder cannot take the stream.
  std::optional<CameraCost> costs(const Workload& workload) const;
  // Throws `unsupported` instead.
  CameraCost require_costs(const Workload& workload) const;

  // In a second while something moves in its view. 0 without a model.
  double busy_looks(const Workload& workload) const;
  // What one look a second takes, scaled.
  Amounts look_cost() const { return looks.of_one(calibration.gpu, look_scale); }
  // A sentence on what is assumed of looks. Empty without a model.
  std::string note_on_looks(bool measured) const;

  // The part of a camera's cost that its pictures and its recording take. No scale applies to it.
  Amounts evidence_cost(const Workload& workload) const;
  // A sentence on what is assumed of events.
  std::string note_on_events() const;

  // Of a core, for one frame in software, before scaling.
  double software_seconds(const StreamInfo& stream) const;
  // What it takes to receive each of a camera's streams and to keep its latest seconds, before scaling.
  Reception analysed_reception(const Workload& workload) const;
  Reception main_reception(const Workload& workload) const;
};

}  // namespace ocelli
