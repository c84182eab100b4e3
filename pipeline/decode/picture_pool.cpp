#include "pipeline/decode/picture_pool.h"

#include <gst/video/video.h>

#include <cstdint>
#include <memory>

// libav keeps a reference picture mapped for writing. GStreamer therefore "copies" its memory before it
// passes the picture on, and this allocator makes that copy a view of the same bytes.
namespace ocelli {
namespace {

struct PictureMemory : GstMemory {
  std::shared_ptr<void> block;
  void* start = nullptr;  // in the block, aligned
};

GstMemory* allocate(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  const gsize most = params->prefix + size + params->padding;
  std::size_t room = most + params->align;
  auto* const memory = new PictureMemory{{}, {g_malloc0(room), g_free}};
  memory->start = memory->block.get();
  std::align(params->align + 1, most, memory->start, room);
  gst_memory_init(memory, static_cast<GstMemoryFlags>(params->flags | GST_MEMORY_FLAG_NO_SHARE), allocator,
                  nullptr, most, params->align, params->prefix, size);
  return memory;
}

GstMemory* view_of(GstMemory* original, gssize offset, gssize size) {
  const auto& picture = *static_cast<PictureMemory*>(original);
  auto* const view = new PictureMemory{{}, picture.block, picture.start};
  gst_memory_init(view, static_cast<GstMemoryFlags>(GST_MEMORY_FLAG_READONLY | GST_MEMORY_FLAG_NO_SHARE),
                  picture.allocator, nullptr, picture.maxsize, picture.align, picture.offset + offset,
                  size < 0 ? picture.size - offset : size);
  return view;
}

GstAllocator* picture_allocator() {
  static GstAllocator* const allocator = [] {
    const auto init_class = [](gpointer type, gpointer) {
      GST_ALLOCATOR_CLASS(type)->alloc = allocate;
      GST_ALLOCATOR_CLASS(type)->free = [](GstAllocator*, GstMemory* memory) {
        delete static_cast<PictureMemory*>(memory);
      };
    };
    const GType type =
        g_type_register_static_simple(GST_TYPE_ALLOCATOR, "OcelliPictureAllocator", sizeof(GstAllocatorClass),
                                      init_class, sizeof(GstAllocator), nullptr, GTypeFlags{});
    auto* const made = static_cast<GstAllocator*>(gst_object_ref_sink(g_object_new(type, nullptr)));
    made->mem_type = "OcelliPicture";
    made->mem_map = [](GstMemory* memory, gsize, GstMapFlags) {
      return static_cast<PictureMemory*>(memory)->start;
    };
    made->mem_unmap = [](GstMemory*) {};
    made->mem_copy = view_of;
    return made;
  }();
  return allocator;
}

}  // namespace

void offer_picture_pool(GstQuery* query) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  GstVideoInfo video;
  if (!caps || !gst_video_info_from_caps(&video, caps)) return;
  GstAllocationParams params;
  gst_allocation_params_init(&params);
  gst_query_add_allocation_param(query, picture_allocator(), &params);
  GstBufferPool* const pool = gst_video_buffer_pool_new();
  gst_query_add_allocation_pool(query, pool, static_cast<guint>(video.size), 0, 0);
  gst_object_unref(pool);
}

}  // namespace ocelli
