#include "service/api/handlers.h"
#include "service/model/convert.h"
#include "service/model/version.h"
#include "service/outputs/evidence/store.h"
#include "service/store/event_log.h"

namespace ocelli {

// The Gate adds the caller and their role.
v1::System Handlers::get_system(const v1::GetSystemRequest& /*request*/) {
  v1::System system;
  system.set_version(version());
  const auto log = backend_.events().status();
  auto& storage = *system.mutable_storage();
  storage.set_problem(log.problem);
  storage.set_database_bytes(database_bytes(backend_.events().store().path()));
  storage.set_evidence_bytes(static_cast<std::int64_t>(backend_.evidence().status().bytes));
  storage.set_waiting_events(static_cast<std::int64_t>(log.waiting));
  storage.set_lost_events(static_cast<std::int64_t>(log.lost));
  if (log.oldest_time) *storage.mutable_oldest_event_time() = to_message(*log.oldest_time);
  storage.set_cut_short_by(std::string(log.cut_short_by));
  if (options_.describe_system) options_.describe_system(system);
  return system;
}

}  // namespace ocelli
