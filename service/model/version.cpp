#include "service/model/version.h"

namespace ocelli {

const char* version() {
  return OCELLI_VERSION;
}

}  // namespace ocelli
