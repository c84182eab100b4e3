#pragma once

#include <functional>
#include <optional>

#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"
#include "pipeline/media/nal/access_unit_assembler.h"
#include "vision/decoder.h"

namespace ocelli::gst {

// The end of a graph that makes coded video: turns its buffers into access units.
// Handlers run on the streaming thread and must not throw.
class AccessUnitOutlet {
 public:
  struct Handlers {
    // `after_gap` marks an access unit that data was lost in or before, which may be empty, and may mark the
    // first. False stops the stream.
    std::function<bool(AccessUnit unit, bool after_gap)> on_access_unit;
    std::function<void()> on_end;
  };
  enum class Timing {
    presentation,  // where a buffer has no such time, its decoding time, or else a frame after the last
    decoding,      // for containers whose presentation times are absent or made up
    arrival,       // for sources with no clock
  };

  explicit AccessUnitOutlet(Handlers handlers, Timing timing = Timing::presentation,
                            nal::Pace pace = nal::Pace::waiting);

  // Takes what `source` makes, through a parser added to `graph` where the format needs one. Throws
  // `unsupported`.
  void attach(Graph& graph, GstPad* source);

  // Up to so many packets of the input are lost, which a demuxer passes over in silence. On the streaming
  // thread.
  void expect_gap(int packets);

  std::optional<MediaTime> duration() const;

 private:
  GstFlowReturn receive(Owner<GstBuffer> buffer);
  void end();
  void set_caps(GstCaps* caps);
  void pass_on(AccessUnit unit, bool after_gap);
  void follow_jpeg_size(std::span<const std::uint8_t> bytes);
  MediaTime time_of(GstBuffer* buffer, Instant arrival);

  const Handlers handlers_;
  const Timing timing_;
  const nal::Pace pace_;
  Outlet outlet_;

  Owner<GstCaps> caps_;
  std::shared_ptr<const StreamFormat> announced_;  // takes effect at the next keyframe
  std::shared_ptr<const StreamFormat> format_;
  std::optional<nal::AccessUnitAssembler> assembler_;  // for H.264 and H.265
  int lost_packets_ = 0;
  int doubtful_buffers_ = 0;  // before any of which those may be missing
  bool flowing_ = true;
  bool intra_only_ = false;
  std::optional<MediaTime> previous_time_;
  std::optional<Instant> first_arrival_;
};

}  // namespace ocelli::gst
