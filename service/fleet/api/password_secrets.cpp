#include "service/fleet/api/password_secrets.h"

#include <absl/strings/escaping.h>
#include <spdlog/spdlog.h>

#include <random>

#include "service/fleet/kube/json_fields.h"
#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

using kube::Json;

constexpr const char* made_for_label = "ocelli.io/password-of";

}  // namespace

SecretKey PasswordSecrets::unused_key(const std::string& camera) {
  return {fmt::format("{}-password-{:08x}", camera, std::random_device()())};
}

void PasswordSecrets::create(const SecretKey& key, const CameraResource& owner, const std::string& password) {
  Json secret = {{"apiVersion", "v1"}, {"kind", "Secret"}, {"immutable", true}};
  secret["metadata"] = {{"name", key.name},
                        {"labels", {{password_label, "true"}, {made_for_label, owner.id}}},
                        {"ownerReferences", owned_by(owner)}};
  secret["data"][key.key] = absl::Base64Escape(password);
  client_.create(kube::secrets, secret);
}

bool PasswordSecrets::holds(const SecretKey& secret, const std::string& password) {
  try {
    const Json object = client_.get(kube::secrets, secret.name);
    return has_password_label(object) &&
           kube::text_in(object, "data", secret.key.c_str()) == absl::Base64Escape(password);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unavailable) throw;
    return false;
  }
}

void PasswordSecrets::release(const SecretKey& secret, const std::string& camera) {
  try {
    if (kube::text_in(client_.get(kube::secrets, secret.name), "metadata", "labels", made_for_label) ==
        camera) {
      client_.remove(kube::secrets, secret.name);
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::not_found) return;
    spdlog::warn("Secret {}, which camera {} no longer uses, was not deleted: {}", printable(secret.name),
                 camera, printable(error.what()));
  }
}

}  // namespace ocelli::fleet
