#include "service/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <mutex>

#include "ocelli/v1/services.grpc.pb.h"
#include "service/grpc/status.h"

namespace ocelli {
namespace {

using Context = grpc::ServerContext;
using Status = grpc::Status;

constexpr int max_request_bytes = 1 << 20;
constexpr int ping_interval_ms = 30'000;
constexpr std::chrono::seconds shutdown_grace(1);

template <typename Call>
Status guarded(Call call) {
  try {
    call();
    return Status::OK;
  } catch (const Error& error) {
    return to_status(error);
  } catch (const std::exception& error) {
    return to_status(Error(ErrorCode::internal, error.what()));
  }
}

template <typename Reply>
class StreamWriter final : public Subscriber<Reply> {
 public:
  StreamWriter(Context& context, grpc::ServerWriter<Reply>& writer) : context_(context), writer_(writer) {}

  void subscribed() override { writer_.SendInitialMetadata(); }
  bool send(const Reply& reply) override { return writer_.Write(reply); }
  bool gone() override { return context_.IsCancelled(); }

 private:
  Context& context_;
  grpc::ServerWriter<Reply>& writer_;
};

class CameraEndpoint final : public v1::CameraService::Service {
 public:
  explicit CameraEndpoint(Api& api) : api_(api) {}

  Status CreateCamera(Context* /*context*/, const v1::CreateCameraRequest* request,
                      v1::Camera* reply) override {
    return guarded([&] { *reply = api_.create_camera(*request); });
  }
  Status GetCamera(Context* /*context*/, const v1::GetCameraRequest* request, v1::Camera* reply) override {
    return guarded([&] { *reply = api_.get_camera(*request); });
  }
  Status ListCameras(Context* /*context*/, const v1::ListCamerasRequest* request,
                     v1::ListCamerasResponse* reply) override {
    return guarded([&] { *reply = api_.list_cameras(*request); });
  }
  Status UpdateCamera(Context* /*context*/, const v1::UpdateCameraRequest* request,
                      v1::Camera* reply) override {
    return guarded([&] { *reply = api_.update_camera(*request); });
  }
  Status DeleteCamera(Context* /*context*/, const v1::DeleteCameraRequest* request,
                      google::protobuf::Empty* reply) override {
    return guarded([&] { *reply = api_.delete_camera(*request); });
  }
  Status MoveCamera(Context* /*context*/, const v1::MoveCameraRequest* request, v1::Camera* reply) override {
    return guarded([&] { *reply = api_.move_camera(*request); });
  }
  Status GetSnapshot(Context* /*context*/, const v1::GetSnapshotRequest* request,
                     v1::Snapshot* reply) override {
    return guarded([&] { *reply = api_.get_snapshot(*request); });
  }
  Status BatchGetThumbnails(Context* /*context*/, const v1::BatchGetThumbnailsRequest* request,
                            v1::BatchGetThumbnailsResponse* reply) override {
    return guarded([&] { *reply = api_.batch_get_thumbnails(*request); });
  }
  Status GetActivity(Context* /*context*/, const v1::GetActivityRequest* request,
                     v1::Activity* reply) override {
    return guarded([&] { *reply = api_.get_activity(*request); });
  }
  Status AcceptView(Context* /*context*/, const v1::AcceptViewRequest* request, v1::Camera* reply) override {
    return guarded([&] { *reply = api_.accept_view(*request); });
  }
  Status FindDuplicateCameras(Context* /*context*/, const v1::FindDuplicateCamerasRequest* request,
                              v1::FindDuplicateCamerasResponse* reply) override {
    return guarded([&] { *reply = api_.find_duplicate_cameras(*request); });
  }

 private:
  Api& api_;
};

class EventEndpoint final : public v1::EventService::Service {
 public:
  explicit EventEndpoint(Api& api) : api_(api) {}

  Status ListEvents(Context* /*context*/, const v1::ListEventsRequest* request,
                    v1::ListEventsResponse* reply) override {
    return guarded([&] { *reply = api_.list_events(*request); });
  }
  Status GetEvidence(Context* /*context*/, const v1::GetEvidenceRequest* request,
                     v1::Evidence* reply) override {
    return guarded([&] { *reply = api_.get_evidence(*request); });
  }
  Status StreamEvents(Context* context, const v1::StreamEventsRequest* request,
                      grpc::ServerWriter<v1::StreamEventsResponse>* writer) override {
    StreamWriter subscriber(*context, *writer);
    return guarded([&] { api_.stream_events(*request, subscriber); });
  }
  Status StreamFrames(Context* context, const v1::StreamFramesRequest* request,
                      grpc::ServerWriter<v1::StreamFramesResponse>* writer) override {
    StreamWriter subscriber(*context, *writer);
    return guarded([&] { api_.stream_frames(*request, subscriber); });
  }

 private:
  Api& api_;
};

class DeviceEndpoint final : public v1::DeviceService::Service {
 public:
  explicit DeviceEndpoint(Api& api) : api_(api) {}

  Status GetDevice(Context* /*context*/, const v1::GetDeviceRequest* request, v1::Device* reply) override {
    return guarded([&] { *reply = api_.get_device(*request); });
  }
  Status ListDevices(Context* /*context*/, const v1::ListDevicesRequest* request,
                     v1::ListDevicesResponse* reply) override {
    return guarded([&] { *reply = api_.list_devices(*request); });
  }
  Status GetCapacity(Context* /*context*/, const v1::GetCapacityRequest* request,
                     v1::GetCapacityResponse* reply) override {
    return guarded([&] { *reply = api_.get_capacity(*request); });
  }
  Status WatchCapacity(Context* context, const v1::WatchCapacityRequest* request,
                       grpc::ServerWriter<v1::WatchCapacityResponse>* writer) override {
    StreamWriter subscriber(*context, *writer);
    return guarded([&] { api_.watch_capacity(*request, subscriber); });
  }
  Status DrainDevice(Context* /*context*/, const v1::DrainDeviceRequest* request,
                     v1::DrainDeviceResponse* reply) override {
    return guarded([&] { *reply = api_.drain_device(*request); });
  }
  Status UndrainDevice(Context* /*context*/, const v1::UndrainDeviceRequest* request,
                       v1::Device* reply) override {
    return guarded([&] { *reply = api_.undrain_device(*request); });
  }

 private:
  Api& api_;
};

class SystemEndpoint final : public v1::SystemService::Service {
 public:
  explicit SystemEndpoint(Api& api) : api_(api) {}

  Status GetSystem(Context* /*context*/, const v1::GetSystemRequest* request, v1::System* reply) override {
    return guarded([&] { *reply = api_.get_system(*request); });
  }

 private:
  Api& api_;
};

void enable_standard_services() {
  quieten_grpc();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

}  // namespace

struct GrpcServer::Impl {
  explicit Impl(Api& api) : cameras(api), events(api), devices(api), system(api) {}

  CameraEndpoint cameras;
  EventEndpoint events;
  DeviceEndpoint devices;
  SystemEndpoint system;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const Address& address, Api& api)
    : address_(address), impl_(std::make_unique<Impl>(api)) {
  static std::once_flag once;
  std::call_once(once, enable_standard_services);

  grpc::ServerBuilder builder;
  // By default a second process would share the port silently.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Frees the seat of a subscriber that vanished without closing its connection.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, ping_interval_ms);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.SetMaxReceiveMessageSize(max_request_bytes);
  builder.AddListeningPort(address.text(), grpc::InsecureServerCredentials(), &address_.port);
  builder.RegisterService(&impl_->cameras)
      .RegisterService(&impl_->events)
      .RegisterService(&impl_->devices)
      .RegisterService(&impl_->system);
  impl_->server = builder.BuildAndStart();
  if (!impl_->server) {
    require_free(address, "gRPC");
    throw Error(ErrorCode::unavailable, "cannot listen on " + address.text() + " for gRPC");
  }
  for (const char* service :
       {v1::CameraService::service_full_name(), v1::EventService::service_full_name(),
        v1::DeviceService::service_full_name(), v1::SystemService::service_full_name()}) {
    impl_->server->GetHealthCheckService()->SetServingStatus(service, true);
  }
}

GrpcServer::~GrpcServer() {
  impl_->server->Shutdown(std::chrono::system_clock::now() + shutdown_grace);
}

void GrpcServer::stop_being_healthy() {
  impl_->server->GetHealthCheckService()->SetServingStatus(false);
}

}  // namespace ocelli
