#include "service/transport/grpc/grpc_client.h"

#include <condition_variable>
#include <thread>

#include "ocelli/v1/services.grpc.pb.h"
#include "service/transport/grpc/channel.h"
#include "service/transport/grpc/status.h"

namespace ocelli {
namespace {

constexpr std::chrono::seconds call_timeout(60);
constexpr std::chrono::milliseconds poll_interval(100);

class GrpcClient final : public Api {
 public:
  GrpcClient(const Address& server, const ClientSecurity& security)
      : channel_(server, security),
        cameras_(channel_.get()),
        events_(channel_.get()),
        devices_(channel_.get()),
        system_(channel_.get()) {}

  v1::Camera create_camera(const v1::CreateCameraRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::CreateCamera, request);
  }
  v1::Camera get_camera(const v1::GetCameraRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::GetCamera, request);
  }
  v1::ListCamerasResponse list_cameras(const v1::ListCamerasRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::ListCameras, request);
  }
  v1::Camera update_camera(const v1::UpdateCameraRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::UpdateCamera, request);
  }
  google::protobuf::Empty delete_camera(const v1::DeleteCameraRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::DeleteCamera, request);
  }
  v1::Camera move_camera(const v1::MoveCameraRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::MoveCamera, request);
  }
  v1::Snapshot get_snapshot(const v1::GetSnapshotRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::GetSnapshot, request);
  }
  v1::BatchGetThumbnailsResponse batch_get_thumbnails(const v1::BatchGetThumbnailsRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::BatchGetThumbnails, request);
  }
  v1::Activity get_activity(const v1::GetActivityRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::GetActivity, request);
  }
  v1::Camera accept_view(const v1::AcceptViewRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::AcceptView, request);
  }
  v1::FindDuplicateCamerasResponse find_duplicate_cameras(
      const v1::FindDuplicateCamerasRequest& request) override {
    return call(cameras_, &v1::CameraService::Stub::FindDuplicateCameras, request);
  }

  v1::Evidence get_evidence(const v1::GetEvidenceRequest& request) override {
    return call(events_, &v1::EventService::Stub::GetEvidence, request);
  }
  void read_evidence(const v1::ReadEvidenceRequest& request,
                     Subscriber<v1::ReadEvidenceResponse>& subscriber) override {
    grpc::ClientContext context;
    channel_.authorize(context);
    follow(context, *events_.ReadEvidence(&context, request), subscriber);
  }
  v1::DeleteEvidenceResponse delete_evidence(const v1::DeleteEvidenceRequest& request) override {
    return call(events_, &v1::EventService::Stub::DeleteEvidence, request);
  }
  v1::ListEventsResponse list_events(const v1::ListEventsRequest& request,
                                     const Cancelled& /*cancelled*/) override {
    return call(events_, &v1::EventService::Stub::ListEvents, request);
  }
  void stream_events(const v1::StreamEventsRequest& request,
                     Subscriber<v1::StreamEventsResponse>& subscriber) override {
    grpc::ClientContext context;
    channel_.authorize(context);
    follow(context, *events_.StreamEvents(&context, request), subscriber);
  }
  void stream_frames(const v1::StreamFramesRequest& request,
                     Subscriber<v1::StreamFramesResponse>& subscriber) override {
    grpc::ClientContext context;
    channel_.authorize(context);
    follow(context, *events_.StreamFrames(&context, request), subscriber);
  }

  v1::System get_system(const v1::GetSystemRequest& request) override {
    return call(system_, &v1::SystemService::Stub::GetSystem, request);
  }

  v1::Device get_device(const v1::GetDeviceRequest& request) override {
    return call(devices_, &v1::DeviceService::Stub::GetDevice, request);
  }
  v1::ListDevicesResponse list_devices(const v1::ListDevicesRequest& request) override {
    return call(devices_, &v1::DeviceService::Stub::ListDevices, request);
  }
  v1::GetCapacityResponse get_capacity(const v1::GetCapacityRequest& request) override {
    return call(devices_, &v1::DeviceService::Stub::GetCapacity, request);
  }
  v1::DrainDeviceResponse drain_device(const v1::DrainDeviceRequest& request) override {
    return call(devices_, &v1::DeviceService::Stub::DrainDevice, request);
  }
  v1::Device undrain_device(const v1::UndrainDeviceRequest& request) override {
    return call(devices_, &v1::DeviceService::Stub::UndrainDevice, request);
  }
  void watch_capacity(const v1::WatchCapacityRequest& request,
                      Subscriber<v1::WatchCapacityResponse>& subscriber) override {
    grpc::ClientContext context;
    channel_.authorize(context);
    follow(context, *devices_.WatchCapacity(&context, request), subscriber);
  }

 private:
  template <typename Stub, typename Request, typename Reply>
  Reply call(Stub& stub, grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
             const Request& request) {
    grpc::ClientContext context;
    channel_.authorize(context);
    context.set_deadline(std::chrono::system_clock::now() + call_timeout);
    Reply reply;
    const auto status = (stub.*method)(&context, request, &reply);
    if (!status.ok()) throw channel_.to_error(status);
    return reply;
  }

  template <typename Reply>
  void follow(grpc::ClientContext& context, grpc::ClientReader<Reply>& reader,
              Subscriber<Reply>& subscriber) {
    // A read cannot be given a time limit, so another thread cancels it.
    const std::jthread watcher([&](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any never;
      while (!stop.stop_requested() && !subscriber.gone()) {
        never.wait_for(lock, stop, poll_interval, [] { return false; });
      }
      context.TryCancel();
    });
    reader.WaitForInitialMetadata();
    subscriber.subscribed();
    bool wanted = true;
    for (Reply reply; reader.Read(&reply);) {
      wanted = wanted && subscriber.send(reply);
      if (!wanted) context.TryCancel();
    }
    const auto status = reader.Finish();
    if (!status.ok() && wanted && !subscriber.gone()) throw channel_.to_error(status);
  }

  Channel channel_;
  v1::CameraService::Stub cameras_;
  v1::EventService::Stub events_;
  v1::DeviceService::Stub devices_;
  v1::SystemService::Stub system_;
};

}  // namespace

std::unique_ptr<Api> connect(const Address& server, const ClientSecurity& security) {
  quieten_grpc();
  return std::make_unique<GrpcClient>(server, security);
}

}  // namespace ocelli
