#include "service/api/methods.h"

#include <algorithm>
#include <vector>

#include "vision/error.h"

namespace ocelli {
namespace {

using Message = Method::Message;

const google::protobuf::MethodDescriptor* descriptor_of(const std::string& name) {
  const auto* file =
      google::protobuf::DescriptorPool::generated_pool()->FindFileByName("ocelli/v1/services.proto");
  for (int i = 0; i < file->service_count(); ++i) {
    if (const auto* found = file->service(i)->FindMethodByName(name)) return found;
  }
  throw Error(ErrorCode::internal, "services.proto has no call " + name);
}

template <typename Reply>
class Relay final : public Subscriber<Reply> {
 public:
  explicit Relay(Subscriber<Message>& to) : to_(to) {}

  void subscribed() override { to_.subscribed(); }
  bool send(const Reply& reply) override { return to_.send(reply); }
  bool gone() override { return to_.gone(); }

 private:
  Subscriber<Message>& to_;
};

template <typename Request, typename Reply>
Method method(const std::string& name, Role role, Reply (Api::*call)(const Request&)) {
  return {descriptor_of(name), role, &Request::default_instance(),
          [call](Api& api, const Message& request, Subscriber<Message>& replies) {
            replies.send((api.*call)(dynamic_cast<const Request&>(request)));
          }};
}

template <typename Request, typename Reply>
Method method(const std::string& name, Role role, Reply (Api::*call)(const Request&, const Cancelled&)) {
  return {descriptor_of(name), role, &Request::default_instance(),
          [call](Api& api, const Message& request, Subscriber<Message>& replies) {
            replies.send((api.*call)(dynamic_cast<const Request&>(request), [&] { return replies.gone(); }));
          }};
}

template <typename Request, typename Reply>
Method method(const std::string& name, Role role, void (Api::*call)(const Request&, Subscriber<Reply>&)) {
  return {descriptor_of(name), role, &Request::default_instance(),
          [call](Api& api, const Message& request, Subscriber<Message>& replies) {
            // NOLINTNEXTLINE(misc-const-correctness): the call changes it
            Relay<Reply> relay(replies);
            (api.*call)(dynamic_cast<const Request&>(request), relay);
          }};
}

}  // namespace

std::span<const Method> methods() {
  static const std::vector<Method> table = {
      method("CreateCamera", Role::admin, &Api::create_camera),
      method("GetCamera", Role::viewer, &Api::get_camera),
      method("ListCameras", Role::viewer, &Api::list_cameras),
      method("UpdateCamera", Role::admin, &Api::update_camera),
      method("DeleteCamera", Role::admin, &Api::delete_camera),
      method("MoveCamera", Role::admin, &Api::move_camera),
      method("GetSnapshot", Role::viewer, &Api::get_snapshot),
      method("BatchGetThumbnails", Role::viewer, &Api::batch_get_thumbnails),
      method("GetActivity", Role::viewer, &Api::get_activity),
      method("AcceptView", Role::admin, &Api::accept_view),
      method("FindDuplicateCameras", Role::viewer, &Api::find_duplicate_cameras),

      method("ListEvents", Role::viewer, &Api::list_events),
      method("GetEvidence", Role::viewer, &Api::get_evidence),
      method("ReadEvidence", Role::viewer, &Api::read_evidence),
      method("DeleteEvidence", Role::admin, &Api::delete_evidence),
      method("StreamEvents", Role::viewer, &Api::stream_events),
      method("StreamFrames", Role::viewer, &Api::stream_frames),

      method("GetDevice", Role::viewer, &Api::get_device),
      method("ListDevices", Role::viewer, &Api::list_devices),
      method("GetCapacity", Role::viewer, &Api::get_capacity),
      method("WatchCapacity", Role::viewer, &Api::watch_capacity),
      method("DrainDevice", Role::admin, &Api::drain_device),
      method("UndrainDevice", Role::admin, &Api::undrain_device),

      method("GetSystem", Role::viewer, &Api::get_system),
  };
  return table;
}

const Method* find_method(std::string_view name) {
  const auto all = methods();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Method& m) { return m.descriptor->name() == name; });
  return found != all.end() ? &*found : nullptr;
}

}  // namespace ocelli
