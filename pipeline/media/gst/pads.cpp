#include "pipeline/media/gst/pads.h"

#include <gst/video/gstvideometa.h>

#include <utility>

#include "pipeline/media/gst/graph.h"

namespace ocelli::gst {
namespace {

Outlet& outlet_of(GstPad* pad) {
  return *static_cast<Outlet*>(gst_pad_get_element_private(pad));
}

}  // namespace

Inlet::Inlet(GstElement* element) : pad_(sink(gst_pad_new(nullptr, GST_PAD_SRC))) {
  gst_pad_link_full(pad_.get(), sink_pad(element).get(), GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active(pad_.get(), TRUE);
}

bool Inlet::set_caps(GstCaps* caps) {
  if (!gst_pad_peer_query_accept_caps(pad_.get(), caps)) return false;
  if (!std::exchange(started_, true)) gst_pad_push_event(pad_.get(), gst_event_new_stream_start("video"));
  return gst_pad_push_event(pad_.get(), gst_event_new_caps(caps));
}

GstFlowReturn Inlet::push(Owner<GstBuffer> buffer) {
  if (!std::exchange(has_segment_, true)) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(pad_.get(), gst_event_new_segment(&segment));
  }
  return gst_pad_push(pad_.get(), buffer.release());
}

void Inlet::end() {
  gst_pad_push_event(pad_.get(), gst_event_new_eos());
}

void Inlet::flush() {
  gst_pad_push_event(pad_.get(), gst_event_new_flush_start());
  gst_pad_push_event(pad_.get(), gst_event_new_flush_stop(TRUE));
  has_segment_ = false;
}

Outlet::Outlet(const char* accepted_caps, Handlers handlers, Strides strides)
    : handlers_(std::move(handlers)), strides_(strides) {
  initialise();
  const Owner<GstCaps> caps(gst_caps_from_string(accepted_caps));
  const auto pattern = sink(gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps.get()));
  pad_ = sink(gst_pad_new_from_template(pattern.get(), nullptr));
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  gst_pad_set_element_private(pad_.get(), this);

  const auto chain = [](GstPad* pad, GstObject*, GstBuffer* buffer) {
    return outlet_of(pad).handlers_.on_buffer(Owner<GstBuffer>(buffer));
  };
  const auto event = [](GstPad* pad, GstObject*, GstEvent* heard) -> gboolean {
    outlet_of(pad).hear(heard);
    gst_event_unref(heard);
    return TRUE;
  };
  const auto query = [](GstPad* pad, GstObject* parent, GstQuery* asked) -> gboolean {
    if (GST_QUERY_TYPE(asked) != GST_QUERY_ALLOCATION) return gst_pad_query_default(pad, parent, asked);
    if (outlet_of(pad).strides_ == Strides::any) {
      gst_query_add_allocation_meta(asked, GST_VIDEO_META_API_TYPE, nullptr);
    }
    return TRUE;
  };
  gst_pad_set_chain_function(pad_.get(), chain);
  gst_pad_set_event_function(pad_.get(), event);
  gst_pad_set_query_function(pad_.get(), query);
  gst_pad_set_active(pad_.get(), TRUE);
}

bool Outlet::attach(GstPad* source) {
  return gst_pad_link(source, pad_.get()) == GST_PAD_LINK_OK;
}

std::optional<MediaTime> Outlet::position(GstClockTime timestamp) const {
  if (!GST_CLOCK_TIME_IS_VALID(timestamp) || segment_.format != GST_FORMAT_TIME) return std::nullopt;
  guint64 distance = 0;
  const int sign = gst_segment_to_running_time_full(&segment_, GST_FORMAT_TIME, timestamp, &distance);
  return sign * std::chrono::round<MediaTime>(std::chrono::nanoseconds(distance));
}

void Outlet::hear(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) gst_event_copy_segment(event, &segment_);
  if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && handlers_.on_end) handlers_.on_end();
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    handlers_.on_caps(caps);
  }
}

Owner<GstPad> source_pad(GstElement* element) {
  return Owner<GstPad>(gst_element_get_static_pad(element, "src"));
}

Owner<GstPad> sink_pad(GstElement* element) {
  return Owner<GstPad>(gst_element_get_static_pad(element, "sink"));
}

std::string_view media_type(const GstCaps* caps) {
  return gst_caps_get_size(caps) > 0 ? gst_structure_get_name(gst_caps_get_structure(caps, 0)) : "";
}

Owner<GstBuffer> buffer_of(const AccessUnit& unit) {
  using Keeper = std::shared_ptr<const void>;
  const std::size_t size = unit.bytes.size();
  Owner<GstBuffer> buffer(gst_buffer_new_wrapped_full(
      GST_MEMORY_FLAG_READONLY, const_cast<std::uint8_t*>(unit.bytes.data()), size, 0, size,
      new Keeper(unit.owner), [](gpointer keeper) { delete static_cast<Keeper*>(keeper); }));
  if (!unit.keyframe) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT);
  return buffer;
}

}  // namespace ocelli::gst
