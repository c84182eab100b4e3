#pragma once

#include <gst/gst.h>

namespace ocelli::gst {

// Has a software decoder give out every picture on the thread that feeds it. One that is `cautious` holds
// back as many as the stream's level may reorder. Properties that the element lacks are passed over.
inline void decode_on_callers_thread(GstElement* decoder, bool cautious = false) {
  // Threads would each hold a picture back. Cameras are decoded side by side instead.
  for (const char* threads : {"max-threads", "threads"})
    gst_util_set_object_arg(G_OBJECT(decoder), threads, "1");
  // libav would otherwise withhold the pictures of a gradual refresh, by a count of its own.
  gst_util_set_object_arg(G_OBJECT(decoder), "output-corrupt", "true");
  gst_util_set_object_arg(G_OBJECT(decoder), "std-compliance", cautious ? "strict" : "normal");
}

}  // namespace ocelli::gst
