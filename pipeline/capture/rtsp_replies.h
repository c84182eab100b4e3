#pragma once

#include <gst/rtsp/gstrtspmessage.h>

#include <functional>

namespace ocelli {

// rtspsrc shows its requests in a signal, but its replies only to extensions, which it makes itself. This
// registers one, and must be called before the first rtspsrc is made. Any thread may call it.
void register_reply_extension();

// Called from rtspsrc's "before-send" signal: `handler` may read and change the reply to that request, on the
// same thread.
void on_next_reply(std::function<void(GstRTSPMessage*)> handler);

}  // namespace ocelli
