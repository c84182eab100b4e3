#include "pipeline/resources/evidence_costs.h"

#include "pipeline/media/codec_traits.h"
#include "pipeline/resources/costs.h"

namespace ocelli {
namespace {

constexpr Seconds usual_keyframe_interval{2};
// Most events are shorter, but one that lasts for minutes outweighs many of them.
constexpr Seconds usual_event{20};
constexpr double aligning_frames = 6;  // decoded past a picture's moment, to match the two streams

// These two are in the time that it takes to decode a plain H.264 frame of the same size. On the samples of
// the calibration, FFmpeg took under 2 for a JPEG, to which drawing adds, and 2.2 to 2.9 for x264's
// superfast, which is slower than the preset that blanking uses.
constexpr double jpeg_frames = 3;
constexpr double encoding_frames = 3;

constexpr double writing_seconds_per_bit = 2.5e-10;  // a generous 2 ms for each megabyte
// About that of decoding in software beside a GPU, with which blanking competes on equal terms.
constexpr double blanking_margin = 1.4;
// A picture cannot wait for a quiet moment, and its threads give way to all others. On a host with a tenth of
// its cores idle, they got only half a core each.
constexpr double picture_margin = 1.7;

double decoding_seconds(const Calibration& calibration, const StreamInfo& stream) {
  const auto& costs = costs_of(calibration.software, stream.codec);
  return costs ? costs->cpu_seconds_of(stream) : 0;
}

double plain_frame_seconds(const Calibration& calibration, Size size) {
  const auto& costs = costs_of(calibration.software, Codec::h264);
  return costs ? costs->cpu_seconds.at(size) : 0;
}

double picture_seconds(const Calibration& calibration, const Workload& workload) {
  const StreamInfo& stream = workload.kept();
  const double jpeg = jpeg_frames * plain_frame_seconds(calibration, stream.size);
  if (!workload.main) return jpeg;
  const CodecTraits* const codec = traits_of(stream.codec);
  const bool intra_only = codec != nullptr && codec->intra_only;
  const double since_keyframe = intra_only ? 0 : stream.fps * usual_keyframe_interval.count() / 2;
  return jpeg + (since_keyframe + aligning_frames) * decoding_seconds(calibration, stream);
}

}  // namespace

double blanking_cores(const Calibration& calibration, const StreamInfo& stream) {
  return stream.fps * (decoding_seconds(calibration, stream) +
                       encoding_frames * plain_frame_seconds(calibration, stream.size));
}

// As if no two clips overlapped.
double EvidenceCosts::recorded_share(const EvidencePolicy& policy) const {
  if (!policy.clip) return 0;
  const Seconds clip =
      usual_keyframe_interval + policy.pre_roll + std::min(usual_event, policy.max_event) + policy.post_roll;
  return std::min(1.0, events_per_hour * (clip / std::chrono::hours(1)));
}

EvidenceWork EvidenceCosts::work(const Calibration& calibration, const Workload& workload) const {
  EvidenceWork work;
  if (!workload.evidence.any()) return work;
  if (workload.evidence.picture)
    work.pictures = events_per_hour / 3600 * picture_seconds(calibration, workload);
  const double recorded = recorded_share(workload.evidence);
  work.recording = recorded * writing_seconds_per_bit * static_cast<double>(bit_rate(workload.kept()));
  if (workload.blanks_clips())
    work.blanking = recorded * blanking_margin * blanking_cores(calibration, workload.kept());
  return work;
}

// Pictures beyond their pool fall back, and cost little. So on a host that is full of such cameras, they
// are booked for no more than the pool could take.
double EvidenceCosts::booked_cores(const EvidenceWork& work, double other_cores) const {
  const double rest = other_cores + work.recording + work.blanking;
  double pictures = picture_margin * work.pictures;
  if (decoders_share < 1) pictures = std::min(pictures, rest * decoders_share / (1 - decoders_share));
  return work.recording + work.blanking + pictures;
}

}  // namespace ocelli
