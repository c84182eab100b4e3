#include "pipeline/media/simulator/feed.h"

#include <gst/app/gstappsrc.h>

#include <algorithm>

#include "pipeline/media/gst/pads.h"

namespace ocelli {
namespace {

constexpr std::chrono::seconds longest_backlog{2};
constexpr GstBufferFlags timed_flag = GST_BUFFER_FLAG_LIVE;  // the buffer has an entry in the backlog

}  // namespace

Feed::Feed(gst::Owner<GstElement> source, std::shared_ptr<const Timeline> timeline, Instant origin,
           std::shared_ptr<Lateness> lateness)
    : source_(std::move(source)), timeline_(std::move(timeline)), origin_(origin) {
  const gst::Owner<GstCaps> caps(gst_caps_from_string(timeline_->unit(0).format->description.c_str()));
  g_object_set(source_.get(), "caps", caps.get(), "is-live", TRUE, "format", GST_FORMAT_TIME, "max-bytes",
               guint64{0}, "emit-signals", FALSE, nullptr);

  backlog_->lateness = std::move(lateness);
  using Shared = std::shared_ptr<Backlog>;
  const auto leaving = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
    if (!GST_BUFFER_FLAG_IS_SET(GST_PAD_PROBE_INFO_BUFFER(info), timed_flag)) return GST_PAD_PROBE_OK;
    Backlog& backlog = **static_cast<Shared*>(data);
    const Instant now = std::chrono::steady_clock::now();
    const std::lock_guard lock(backlog.mutex);
    backlog.lateness->record(now, now - backlog.due.front(), Lateness::Fate::sent);
    backlog.due.pop_front();
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(gst::source_pad(source_.get()).get(), GST_PAD_PROBE_TYPE_BUFFER, leaving,
                    new Shared(backlog_), [](gpointer data) { delete static_cast<Shared*>(data); });

  // The server describes a stream only once it has seen a keyframe of it.
  seek(std::chrono::steady_clock::now());
  first_due_ = timeline_->due(slot_);
  push(slot_ - behind_, false);
}

Instant Feed::start(Instant now) {
  // Strictly after the keyframe that described the stream, which the client may get too.
  seek(std::max(now, origin_ + first_due_));
  return origin_ + timeline_->due(slot_);
}

std::optional<Instant> Feed::send(Instant now) {
  if (timeline_->unit(slot_).keyframe) behind_ = 0;
  const std::int64_t unit_slot = slot_ - behind_;
  const bool admitted = admit(origin_ + timeline_->due(slot_), now, timeline_->unit(unit_slot).keyframe);
  if (admitted && !push(unit_slot, true)) return std::nullopt;
  return origin_ + timeline_->due(++slot_);
}

void Feed::seek(Instant now) {
  slot_ = timeline_->slot_after(std::chrono::floor<MediaTime>(now - origin_));
  behind_ = slot_ - timeline_->keyframe_at_or_before(slot_);
}

bool Feed::admit(Instant due, Instant now, bool keyframe) {
  const std::lock_guard lock(backlog_->mutex);
  const auto late = now - (backlog_->due.empty() ? due : backlog_->due.front());
  dropping_ = late > longest_backlog || (dropping_ && !keyframe);
  if (dropping_) {
    backlog_->lateness->record(now, late, Lateness::Fate::dropped);
  } else {
    backlog_->due.push_back(due);
  }
  return !dropping_;
}

bool Feed::push(std::int64_t unit_slot, bool timed) {
  gst::Owner<GstBuffer> buffer = gst::buffer_of(timeline_->unit(unit_slot));
  const MediaTime time = timeline_->due(slot_) - first_due_ + timeline_->display_delay(unit_slot);
  GST_BUFFER_PTS(buffer.get()) = gst::clock_time(std::max(time, MediaTime{}));
  if (timed) GST_BUFFER_FLAG_SET(buffer.get(), timed_flag);
  return gst_app_src_push_buffer(GST_APP_SRC(source_.get()), buffer.release()) == GST_FLOW_OK;
}

}  // namespace ocelli
