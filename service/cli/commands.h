#pragma once

#include "service/cli/analyze_flags.h"
#include "service/cli/serve_flags.h"
