#include "service/version.h"

namespace ocelli {

const char* version() {
  return OCELLI_VERSION;
}

}  // namespace ocelli
