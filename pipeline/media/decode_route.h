#pragma once

#include "vision/decoder_caps.h"
