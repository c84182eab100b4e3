#pragma once

#include "pipeline/media/text_file.h"
