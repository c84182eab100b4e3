#include "service/api/handlers.h"
#include "service/version.h"

namespace ocelli {

// The Gate adds the caller and their role.
v1::System Handlers::get_system(const v1::GetSystemRequest& /*request*/) {
  v1::System system;
  system.set_version(version());
  if (options_.describe_system) options_.describe_system(system);
  return system;
}

}  // namespace ocelli
