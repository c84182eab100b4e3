#include "service/fleet/worker/passwords.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>

#include "service/fleet/kube/json_fields.h"
#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

constexpr std::chrono::seconds kept_unasked{30};

// What a Secret holds under `key`, less one line ending, if it is labelled for cameras.
Password password_in(const kube::Json& secret, const SecretKey& key) {
  if (!has_password_label(secret)) {
    return {.problem = fmt::format("the Secret {} lacks the label {}=true", quote(key.name), password_label)};
  }
  std::string value;
  if (!absl::Base64Unescape(kube::text_in(secret, "data", key.key.c_str()), &value)) value.clear();
  if (value.ends_with('\n')) value.pop_back();
  if (value.ends_with('\r')) value.pop_back();
  if (!value.empty()) return {.value = value};
  return {.problem = fmt::format("the Secret {} has nothing under {}", quote(key.name), quote(key.key))};
}

}  // namespace

Passwords::Passwords(kube::Client& client, std::function<void()> on_read)
    : client_(client),
      on_read_(std::move(on_read)),
      reads_("passwords were not read", kept_unasked,
             [this](const std::stop_token& stop) { read_due(stop); }) {}

std::optional<Password> Passwords::get(const SecretKey& key, Instant since) {
  const std::lock_guard lock(mutex_);
  Reading& reading = readings_[{key.name, key.key}];
  reading.asked = Instant::clock::now();
  if (reading.fresh(since)) return reading.password;
  reading.needed = std::max(reading.needed, since);
  reads_.wake();
  return std::nullopt;
}

void Passwords::stop() {
  reads_.stop();
  const std::lock_guard lock(mutex_);
  on_read_ = nullptr;
}

// The one that has waited longest, and so first those that were never read.
std::optional<Passwords::Key> Passwords::next_due() {
  const std::lock_guard lock(mutex_);
  const Instant now = Instant::clock::now();
  std::erase_if(readings_, [&](const auto& each) { return now - each.second.asked > kept_unasked; });
  std::optional<Key> due;
  for (const auto& [key, reading] : readings_) {
    if (!reading.fresh(reading.needed) && (!due || reading.read < readings_.at(*due).read)) due = key;
  }
  return due;
}

Password Passwords::read(const SecretKey& key) {
  try {
    return password_in(client_.get(kube::secrets, key.name), key);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::not_found) return {.problem = "there is no Secret " + quote(key.name)};
    if (error.code() == ErrorCode::permission_denied) {
      return {.problem = fmt::format("workers may not read the Secret {}: it must exist and have the label "
                                     "{}=true, and a controller must have seen that",
                                     quote(key.name), password_label),
              .certain = false};
    }
    return {.problem = fmt::format("the Secret {} cannot be read: {}", quote(key.name), error.what()),
            .certain = false};
  }
}

void Passwords::read_due(const std::stop_token& stop) {
  for (auto key = next_due(); key && !stop.stop_requested(); key = next_due()) {
    const Instant begun = Instant::clock::now();
    Password password = read({key->first, key->second});
    const std::lock_guard lock(mutex_);
    Reading& reading = readings_.at(*key);
    reading.password = std::move(password);
    reading.read = begun;
    if (on_read_) on_read_();
  }
}

}  // namespace ocelli::fleet
