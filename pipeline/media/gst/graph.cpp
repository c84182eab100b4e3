#include "pipeline/media/gst/graph.h"

#include <fmt/core.h>

#include "vision/error.h"

namespace ocelli::gst {
namespace {

const char* factory_name(GstElement* element) {
  return GST_OBJECT_NAME(gst_element_get_factory(element));
}

Fault fault_of(GstMessage* message) {
  GError* error = nullptr;
  char* debug = nullptr;
  gst_message_parse_error(message, &error, &debug);
  const Owner<GError> error_owner(error);
  const Owner<char> debug_owner(debug);
  return {error->domain, error->code, error->message, debug ? debug : ""};
}

}  // namespace

void initialise() {
  static std::once_flag once;
  std::call_once(once, [] { gst_init(nullptr, nullptr); });
}

void link(GstElement* from, GstElement* to) {
  if (!gst_element_link(from, to)) {
    throw Error(ErrorCode::unsupported, fmt::format("GStreamer's {} does not take what {} makes",
                                                    factory_name(to), factory_name(from)));
  }
}

Graph::Graph(FaultHandler on_fault) : on_fault_(std::move(on_fault)) {
  initialise();
  pipeline_ = sink(gst_pipeline_new(nullptr));
  const Owner<GstBus> bus(gst_element_get_bus(pipeline_.get()));
  const auto handler = [](GstBus* from, GstMessage* message, gpointer self) {
    // As the bus's signal "sync-message".
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_PROGRESS)
      gst_bus_sync_signal_handler(from, message, nullptr);
    static_cast<Graph*>(self)->hear(message);
    gst_message_unref(message);
    return GST_BUS_DROP;
  };
  gst_bus_set_sync_handler(bus.get(), handler, this, nullptr);
}

Graph::~Graph() {
  stop();
  const Owner<GstBus> bus(gst_element_get_bus(pipeline_.get()));
  gst_bus_set_sync_handler(bus.get(), nullptr, nullptr, nullptr);
}

GstElement* Graph::add(const char* factory) {
  if (!Owner<GstElementFactory>(gst_element_factory_find(factory))) {
    throw Error(ErrorCode::unsupported,
                fmt::format("the GStreamer element {} is missing: install the plugin that has it", factory));
  }
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (!element) {
    throw Error(ErrorCode::unsupported, fmt::format("the GStreamer element {} cannot be loaded", factory));
  }
  gst_bin_add(GST_BIN(pipeline_.get()), element);
  return element;
}

bool Graph::start() {
  return gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
}

void Graph::stop() {
  gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
}

std::optional<Fault> Graph::fault() const {
  const std::lock_guard lock(mutex_);
  return fault_;
}

void Graph::wait_for_end() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ended_ || fault_; });
}

void Graph::hear(GstMessage* message) {
  const bool failed = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
  if (!failed && GST_MESSAGE_TYPE(message) != GST_MESSAGE_EOS) return;

  std::optional<Fault> first;
  {
    const std::lock_guard lock(mutex_);
    if (!failed) ended_ = true;
    if (failed && !fault_) first = fault_ = fault_of(message);
    changed_.notify_all();
  }
  if (first && on_fault_) on_fault_(*first);
}

}  // namespace ocelli::gst
