#pragma once

#include "service/cli/common_flags.h"
