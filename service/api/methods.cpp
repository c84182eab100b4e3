#include "service/api/methods.h"

#include <algorithm>
#include <vector>

#include "ocelli/v1/services.pb.h"
#include "vision/error.h"

namespace ocelli {

std::span<const Method* const> methods() {
  static const auto all = [] {
    const auto* file =
        google::protobuf::DescriptorPool::generated_pool()->FindFileByName("ocelli/v1/services.proto");
    std::vector<const Method*> found;
    for (int s = 0; s < file->service_count(); ++s) {
      for (int m = 0; m < file->service(s)->method_count(); ++m) found.push_back(file->service(s)->method(m));
    }
    return found;
  }();
  return all;
}

const Method* find_method(std::string_view name) {
  const auto found = std::ranges::find(methods(), name, &Method::name);
  return found != methods().end() ? *found : nullptr;
}

const Method& method_of(const Message& request) {
  const auto found = std::ranges::find(methods(), request.GetDescriptor(), &Method::input_type);
  if (found == methods().end()) throw Error(ErrorCode::internal, "no call takes a " + request.GetTypeName());
  return **found;
}

std::optional<Role> required_role(const Method& method) {
  const auto role = method.options().GetExtension(v1::role);
  if (role == v1::System::ROLE_UNSPECIFIED) return std::nullopt;
  return role == v1::System::VIEWER ? Role::viewer : Role::admin;
}

bool goes_to_camera_worker(const Method& method) {
  return method.options().GetExtension(v1::forward_to_camera_worker);
}

std::unique_ptr<Message> new_message(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

}  // namespace ocelli
