#pragma once

#include "vision/frame.h"

// Plain scalar statements of the integer stages. They are slow on purpose: every device must equal them.
namespace ocelli::reference {

// The mean of each square of side `factor`, rounded half up, with the remainder cropped. Chroma is shrunk by
// the same factor; where a square overhangs its plane, the last row and column repeat.
Image shrink(FrameView source, int factor);

// As Pictures::thumbnail describes it.
Image thumbnail(FrameView source);

}  // namespace ocelli::reference
