#pragma once

namespace ocelli {

const char* version();

}  // namespace ocelli
