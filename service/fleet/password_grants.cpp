#include "service/fleet/password_grants.h"

#include <algorithm>

namespace ocelli::fleet {
namespace {

// A Secret that is created together with its Camera may come just after it.
constexpr Seconds first_retry{0.2};
constexpr Seconds longest_retry{5};

}  // namespace

Seconds PasswordGrants::Grant::interval() const {
  if (granted) return misses > 0 ? notice : recheck_interval;
  return std::min(first_retry * misses, longest_retry);
}

void PasswordGrants::want(const std::set<std::string>& named, const std::set<std::string>& granted) {
  std::erase_if(secrets_, [&](const auto& each) { return !named.contains(each.first); });
  for (const std::string& name : named) {
    if (const auto [entry, added] = secrets_.try_emplace(name); added)
      entry->second.granted = granted.contains(name);
  }
}

std::vector<std::string> PasswordGrants::due(Instant now) const {
  std::vector<const decltype(secrets_)::value_type*> waiting;
  for (const auto& each : secrets_) {
    const Grant& grant = each.second;
    if (!grant.checked || now - *grant.checked >= grant.interval()) waiting.push_back(&each);
  }
  std::ranges::sort(waiting, {},
                    [](const auto* each) { return std::pair(each->second.granted, each->second.checked); });
  std::vector<std::string> names;
  names.reserve(waiting.size());
  for (const auto* const each : waiting) names.push_back(each->first);
  return names;
}

void PasswordGrants::found(const std::string& secret, bool labelled, Instant now) {
  Grant& grant = secrets_.at(secret);
  grant.checked = now;
  grant.misses = labelled ? 0 : grant.misses + 1;
  grant.granted = labelled || (grant.granted && grant.misses == 1);
}

std::set<std::string> PasswordGrants::granted() const {
  std::set<std::string> names;
  for (const auto& [name, grant] : secrets_) {
    if (grant.granted) names.insert(names.end(), name);
  }
  return names;
}

}  // namespace ocelli::fleet
