#pragma once

#include <array>
#include <set>
#include <string>

#include "pipeline/base/periodic_task.h"
#include "service/fleet/fleet_view.h"
#include "service/fleet/kube/election.h"
#include "service/fleet/password_access.h"

namespace ocelli::fleet {

// Lets workers read cameras' passwords, and no other Secret. A Role cannot select by label, so while this
// controller leads it lists them by name in the Roles ocelli-passwords-0 to -3, which the chart binds to the
// workers. It has a thread of its own.
class PasswordRoles {
 public:
  PasswordRoles(kube::Client& client, const FleetView& view, const kube::Election& election);

 private:
  using Names = std::set<std::string>;
  static constexpr int role_count = 4;  // one object holds some 40,000 names

  void read_roles();
  void write_role(int number, const Names& names);
  void write_roles(const Names& readable);
  bool labelled(const std::string& secret);
  void reconcile(const std::stop_token& stop);
  void step(const std::stop_token& stop);

  kube::Client& client_;
  const FleetView& view_;
  const kube::Election& election_;
  // The rest is only for `rounds_`.
  PasswordAccess access_;
  std::array<Names, role_count> listed_;
  Instant roles_due_;  // to be read again
  PeriodicTask rounds_;
};

}  // namespace ocelli::fleet
