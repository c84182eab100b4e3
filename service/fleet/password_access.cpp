#include "service/fleet/password_access.h"

#include <algorithm>

namespace ocelli::fleet {
namespace {

// A Secret that is created together with its Camera may come just after it.
constexpr Seconds first_retry{0.2};
constexpr Seconds longest_retry{5};

}  // namespace

Seconds PasswordAccess::SecretState::interval() const {
  if (readable) return misses > 0 ? notice : recheck_interval;
  return std::min(first_retry * misses, longest_retry);
}

void PasswordAccess::want(const std::set<std::string>& named, const std::set<std::string>& readable) {
  std::erase_if(secrets_, [&](const auto& each) { return !named.contains(each.first); });
  for (const std::string& name : named) {
    if (const auto [entry, added] = secrets_.try_emplace(name); added)
      entry->second.readable = readable.contains(name);
  }
}

std::vector<std::string> PasswordAccess::due(Instant now) const {
  std::vector<const decltype(secrets_)::value_type*> waiting;
  for (const auto& each : secrets_) {
    const SecretState& state = each.second;
    if (!state.checked || now - *state.checked >= state.interval()) waiting.push_back(&each);
  }
  std::ranges::sort(waiting, {},
                    [](const auto* each) { return std::pair(each->second.readable, each->second.checked); });
  std::vector<std::string> names;
  names.reserve(waiting.size());
  for (const auto* const each : waiting) names.push_back(each->first);
  return names;
}

void PasswordAccess::found(const std::string& secret, bool labelled, Instant now) {
  SecretState& state = secrets_.at(secret);
  state.checked = now;
  state.misses = labelled ? 0 : state.misses + 1;
  state.readable = labelled || (state.readable && state.misses == 1);
}

std::set<std::string> PasswordAccess::readable() const {
  std::set<std::string> names;
  for (const auto& [name, state] : secrets_) {
    if (state.readable) names.insert(names.end(), name);
  }
  return names;
}

}  // namespace ocelli::fleet
