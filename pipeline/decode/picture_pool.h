#pragma once

#include <gst/gst.h>

namespace ocelli {

// Answers an allocation query of one of libav's elements with a pool that it can decode straight into.
// Otherwise it copies every picture once on the way out. The element may then overwrite a picture as soon as
// it is given its next access unit, and it crops nothing but rows at the bottom.
void offer_picture_pool(GstQuery* query);

}  // namespace ocelli
