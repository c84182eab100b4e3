#pragma once

#include <gst/gst.h>

#include <memory>

namespace ocelli::gst {

struct Release {
  void operator()(void* object) const { g_object_unref(object); }
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GError* error) const { g_error_free(error); }
  void operator()(GMainContext* context) const { g_main_context_unref(context); }
  void operator()(char* text) const { g_free(text); }
};

// One reference to a GLib or GStreamer object.
template <typename T>
using Owner = std::unique_ptr<T, Release>;

// Takes over a newly made object, whose reference is floating.
template <typename T>
Owner<T> sink(T* object) {
  return Owner<T>(static_cast<T*>(g_object_ref_sink(object)));
}

template <typename T>
Owner<T> share(T* object) {
  return Owner<T>(static_cast<T*>(g_object_ref(object)));
}

}  // namespace ocelli::gst
