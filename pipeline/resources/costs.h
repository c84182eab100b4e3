#pragma once

#include <array>
#include <optional>

#include "vision/decoder_caps.h"
#include "vision/settings.h"

namespace ocelli {

// A cost that has a fixed part and a part for each pixel. Neither is negative.
struct LinearCost {
  double fixed = 0;
  double per_pixel = 0;

  // The line through two measurements. Where noise would make a part negative, the large one is kept.
  static LinearCost through(Size small, double small_cost, Size large, double large_cost);

  double at(Size size) const { return fixed + per_pixel * static_cast<double>(size.pixels()); }
  bool operator==(const LinearCost&) const = default;
};

// What a frame takes beyond one of the plain sample, which is like a typical camera's.
struct Surcharge {
  double per_bit = 0;    // seconds
  double reordered = 0;  // a share, for B-frames with several references
  double deep = 0;       // a share, for samples of over 8 bits

  bool operator==(const Surcharge&) const = default;
};

// Of one codec on one route.
struct DecodingCosts {
  LinearCost engine_seconds;  // a frame, of all the hardware decoders working together
  LinearCost cpu_seconds;     // a frame
  LinearCost device_bytes;    // a decoder
  LinearCost host_bytes;      // a decoder
  Surcharge engine_extra;
  Surcharge cpu_extra;
  LinearCost sample_bits;     // a frame of the plain sample
  int sample_references = 1;  // that it declares, which is more than it uses in H.265
  double descriptors = 0;     // a decoder

  // Of one frame.
  double engine_seconds_of(const StreamInfo& stream) const;
  double cpu_seconds_of(const StreamInfo& stream) const;
  // Whether it has no B-frames, and no more references than the plain sample.
  bool plain(const StreamInfo& stream) const {
    return !stream.b_frames && stream.reference_frames <= sample_references;
  }
  bool operator==(const DecodingCosts&) const = default;
};

inline constexpr std::array calibrated_codecs = {Codec::h264, Codec::h265, Codec::mjpeg};
inline constexpr std::array calibrated_filter_sides = {3, 9, 21, FilterSettings::max_side};

// Indexed as calibrated_codecs; empty where the route cannot take the codec.
using CodecCosts = std::array<std::optional<DecodingCosts>, calibrated_codecs.size()>;
// Indexed as calibrated_filter_sides.
using FilterCosts = std::array<double, calibrated_filter_sides.size()>;

// Seconds a frame in full batches: of the GPU, or of one core on the CPU device. Unless noted, a number is
// added for each pixel analysed.
struct AnalysisCosts {
  LinearCost plain;   // at full size, with the adaptive model
  double shrink = 0;  // for each source pixel
  double mog2 = 0;
  double l2_gradient = 0;
  double widest_morphology = 0;
  FilterCosts separable_filter{};
  FilterCosts general_filter{};
  FilterCosts general_filter_fixed{};  // for each frame
  LinearCost robust;  // what that model adds; its search for shake and light costs the same at any size

  double seconds(Size source, const AnalysisSettings& settings) const;
  bool operator==(const AnalysisCosts&) const = default;
};

struct LinkCosts {
  double bytes_per_second = 0;
  double bytes_per_pixel = 0;  // of a frame decoded in software

  bool operator==(const LinkCosts&) const = default;
};

// Host CPU at one end of an RTSP stream.
struct StreamCost {
  double seconds_per_frame = 0;
  double seconds_per_bit = 0;

  double cores(double fps, double bits_per_second) const {
    return fps * seconds_per_frame + bits_per_second * seconds_per_bit;
  }
  bool operator==(const StreamCost&) const = default;
};

// What a live camera takes of the host beside decoding and analysis. The defaults are typical, and stand only
// where loopback cannot be used to measure.
struct LiveCosts {
  StreamCost capture{150e-6, 1.9e-9};
  StreamCost simulator;           // for sending it, where that happens on this host
  double engine_seconds = 40e-6;  // of CPU for each frame: queues, batching, events
  double bytes = 2 << 20;
  double descriptors = 6;

  bool operator==(const LiveCosts&) const = default;
};

// What NVIDIA's driver allows on Hopper, for all processes together. It stands until the true limit is seen.
inline constexpr int assumed_decoder_limit = 288;

struct SessionLimit {
  int sessions = 0;
  bool exact = false;  // otherwise at least this many

  bool operator==(const SessionLimit&) const = default;
};

// What was measured of one device on this machine.
struct Calibration {
  bool gpu = false;
  CodecCosts hardware;
  CodecCosts software;
  AnalysisCosts analysis;
  LinkCosts link;
  SessionLimit session_limit;
  LiveCosts live;
  // Indexed by BackgroundModel, at the analysis size.
  std::array<LinearCost, 3> model_bytes;
  // The longest side that the hardware decodes, indexed as calibrated_codecs.
  std::array<int, calibrated_codecs.size()> hardware_side = [] {
    std::array<int, calibrated_codecs.size()> sides{};  // NOLINT(misc-const-correctness): it is filled
    sides.fill(max_picture_side);
    return sides;
  }();
  // Of a frame on one hardware decoder alone, at its slowest during the calibration. That is quick to measure
  // again, and a much shorter time shows that another process was in the way.
  double lone_decoder_seconds = 0;

  bool operator==(const Calibration&) const = default;
};

// As much as a calibration says of them, for a device that is not here to be asked.
DecoderCaps stored_caps(const Calibration& calibration);

// The place in calibrated_codecs.
std::size_t cost_index(Codec codec);
// Any codec that is not calibrated is costed as H.264.
const std::optional<DecodingCosts>& costs_of(const CodecCosts& costs, Codec codec);

}  // namespace ocelli
