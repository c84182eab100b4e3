#include "service/fleet/password_roles.h"

#include <algorithm>

#include "service/fleet/kube/json_fields.h"

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;
using kube::Json;

constexpr kube::Kind roles{"/apis/rbac.authorization.k8s.io/v1", "roles"};
constexpr Seconds round_interval{0.2};
constexpr Seconds pause_after_failure{2};
constexpr auto role_lifetime = 10s;  // someone may have emptied or replaced one
constexpr auto checking_time = 1s;   // of one round, so that a long list never delays a new camera

std::string role_name(int number) {
  return "ocelli-passwords-" + std::to_string(number);
}

}  // namespace

PasswordRoles::PasswordRoles(kube::Client& client, const FleetView& view, const kube::Election& election)
    : client_(client),
      view_(view),
      election_(election),
      rounds_("workers were not given access to cameras' passwords", round_interval,
              [this](const std::stop_token& stop) { step(stop); }) {}

void PasswordRoles::read_roles() {
  for (int number = 0; number < role_count; ++number) {
    const Json role = client_.get(roles, role_name(number));
    Names& names = listed_.at(number) = {};
    for (const Json& rule : kube::member(role, "rules")) {
      for (const Json& name : kube::member(rule, "resourceNames")) names.insert(kube::text_of(name));
    }
  }
  roles_due_ = Instant::clock::now() + role_lifetime;
}

void PasswordRoles::write_role(int number, const Names& names) {
  Json rules = Json::array();
  // A rule without names would open every Secret.
  if (!names.empty()) {
    rules.push_back({{"apiGroups", Json::array({""})},
                     {"resources", Json::array({"secrets"})},
                     {"verbs", Json::array({"get"})},
                     {"resourceNames", names}});
  }
  client_.patch(roles, role_name(number), {{"rules", rules}});
  listed_.at(number) = names;
}

// A name stays in its Role, so that it is never in none.
void PasswordRoles::write_roles(const Names& readable) {
  auto wanted = listed_;
  Names unlisted = readable;
  for (Names& names : wanted)
    std::erase_if(names, [&](const auto& name) { return unlisted.erase(name) == 0; });
  for (const std::string& name : unlisted) std::ranges::min_element(wanted, {}, &Names::size)->insert(name);
  for (int number = 0; number < role_count; ++number) {
    if (wanted.at(number) != listed_.at(number)) write_role(number, wanted.at(number));
  }
}

bool PasswordRoles::labelled(const std::string& secret) {
  try {
    return has_password_label(client_.get(kube::secrets, secret));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::not_found || error.code() == ErrorCode::invalid_argument) return false;
    throw;
  }
}

void PasswordRoles::reconcile(const std::stop_token& stop) {
  if (Instant::clock::now() >= roles_due_) read_roles();
  const Instant start = Instant::clock::now();
  Names named;
  for (const auto& camera : view_.cameras()) {
    if (camera->password) named.insert(camera->password->name);
  }
  Names listed;
  for (const Names& names : listed_) listed.insert(names.begin(), names.end());
  access_.want(named, listed);
  const auto due = access_.due(start);
  const Instant planned = Instant::clock::now();
  for (const std::string& secret : due) {
    if (stop.stop_requested() || Instant::clock::now() > planned + checking_time) break;
    access_.found(secret, labelled(secret), Instant::clock::now());
  }
  if (election_.leading()) write_roles(access_.readable());
  // A large fleet leaves most of a core to the API.
  kube::sleep_for(10 * (planned - start), stop);
}

void PasswordRoles::step(const std::stop_token& stop) {
  if (!election_.leading() || !view_.filled() || !view_.problem().empty()) {
    // Another leader may change the Roles meanwhile.
    access_ = {};
    roles_due_ = {};
    return;
  }
  try {
    reconcile(stop);
  } catch (const Error&) {
    roles_due_ = {};
    kube::sleep_for(pause_after_failure, stop);
    throw;
  }
}

}  // namespace ocelli::fleet
