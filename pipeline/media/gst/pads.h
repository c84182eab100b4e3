#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "pipeline/media/gst/owner.h"
#include "vision/decoder.h"

namespace ocelli::gst {

// Pads of our own, where appsrc and appsink would each add a queue and a thread.

// Pushes into an element, which then runs on the caller's thread. One thread at a time.
class Inlet {
 public:
  explicit Inlet(GstElement* element);

  // Comes before the first buffer. False if the element refuses the format.
  bool set_caps(GstCaps* caps);
  GstFlowReturn push(Owner<GstBuffer> buffer);
  void end();
  // Forgets the stream so far, its end included.
  void flush();

 private:
  Owner<GstPad> pad_;
  bool started_ = false;
  bool has_segment_ = false;
};

// Receives what an element makes, on the thread that made it. Handlers must not throw.
class Outlet {
 public:
  struct Handlers {
    std::function<void(GstCaps*)> on_caps;
    std::function<GstFlowReturn(Owner<GstBuffer>)> on_buffer;
    std::function<void()> on_end;
  };
  // `any` lets a decoder hand over its own buffers, whose rows then need a GstVideoMeta to be found.
  enum class Strides { standard, any };

  Outlet(const char* accepted_caps, Handlers handlers, Strides strides = Strides::standard);
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;

  bool attach(GstPad* source);
  GstPad* pad() const { return pad_.get(); }
  // A buffer's timestamp as a position in the stream. Only handlers may call it.
  std::optional<MediaTime> position(GstClockTime timestamp) const;

 private:
  void hear(GstEvent* event);

  const Handlers handlers_;
  const Strides strides_;
  Owner<GstPad> pad_;
  GstSegment segment_{};
};

Owner<GstPad> source_pad(GstElement* element);
Owner<GstPad> sink_pad(GstElement* element);

// Such as "video/x-h264"; empty for caps that name none.
std::string_view media_type(const GstCaps* caps);

// A read-only buffer that shares the access unit's bytes.
Owner<GstBuffer> buffer_of(const AccessUnit& unit);

inline GstClockTime clock_time(std::chrono::nanoseconds time) {
  return static_cast<GstClockTime>(time.count());
}

}  // namespace ocelli::gst
