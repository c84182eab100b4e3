#include "service/transport/grpc/grpc_server.h"

#include <grpcpp/create_channel.h>

#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"
#include "ocelli/v1/services.grpc.pb.h"
#include "service/transport/grpc/grpc_client.h"
#include "tests/service/failure.h"
#include "tests/service/test_node.h"

namespace ocelli::testing {
namespace {

const Address any_port{"127.0.0.1", 0};

template <typename Stub, typename Request, typename Reply>
grpc::Status call(const GrpcServer& server,
                  grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
                  const std::string& request) {
  grpc::ChannelArguments direct;
  direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  Stub stub(grpc::CreateCustomChannel(server.address().text(), grpc::InsecureChannelCredentials(), direct));
  grpc::ClientContext context;
  Reply reply;
  return (stub.*method)(&context, Text{request}, &reply);
}

// It admits the account that runs the tests.
const Access& own_account() {
  static const Access access{AccessOptions()};
  return access;
}

TEST(GrpcServer, ABadRequestGetsItsStatusAndChangesNothing) {
  TestNode test;
  const GrpcServer server(any_port, *test.api, own_account());
  test.add("a");
  // The service stores the stream's profile by itself, whenever it has measured it.
  const auto as_set = [](v1::Camera camera) {
    camera.clear_learned_profile();
    return camera.DebugString();
  };
  const auto before = as_set(test.store.load().at(0).camera);
  const auto expect = [&](grpc::StatusCode code, auto method, const std::string& request) {
    const auto status = call(server, method, request);
    EXPECT_EQ(status.error_code(), code) << request << ": " << status.error_message();
  };
  using Cameras = v1::CameraService::Stub;
  expect(grpc::INVALID_ARGUMENT, &Cameras::CreateCamera, "");
  expect(grpc::INVALID_ARGUMENT, &Cameras::CreateCamera, "camera_id: 'b'");
  expect(grpc::INVALID_ARGUMENT, &Cameras::CreateCamera, "camera_id: '../b' camera { uri: 'walk.mp4' }");
  expect(grpc::INVALID_ARGUMENT, &Cameras::CreateCamera,
         "camera_id: 'b' camera { uri: 'gopher://a.invalid/' }");
  expect(grpc::INVALID_ARGUMENT, &Cameras::CreateCamera,
         "camera_id: 'b' camera { uri: 'walk.mp4' transport: 7 }");
  expect(grpc::PERMISSION_DENIED, &Cameras::CreateCamera, "camera_id: 'b' camera { uri: '../db' }");
  expect(grpc::ALREADY_EXISTS, &Cameras::CreateCamera, "camera_id: 'a' camera { uri: 'walk.mp4' }");
  expect(grpc::INVALID_ARGUMENT, &Cameras::GetCamera, "name: 'a'");
  expect(grpc::NOT_FOUND, &Cameras::GetCamera, "name: 'cameras/b'");
  expect(grpc::INVALID_ARGUMENT, &Cameras::ListCameras, "page_size: -1");
  expect(grpc::INVALID_ARGUMENT, &Cameras::ListCameras, "page_token: 'made up'");
  expect(grpc::NOT_FOUND, &Cameras::UpdateCamera, "camera { name: 'cameras/b' user: 'u' }");
  expect(grpc::INVALID_ARGUMENT, &Cameras::UpdateCamera,
         "camera { name: 'cameras/a' user: 'u' analysis { fps: nan } }");
  expect(grpc::ABORTED, &Cameras::UpdateCamera, "camera { name: 'cameras/a' user: 'u' etag: 'old' }");
  expect(grpc::ABORTED, &Cameras::DeleteCamera, "name: 'cameras/a' etag: 'old'");
  expect(grpc::NOT_FOUND, &Cameras::DeleteCamera, "name: 'cameras/b'");
  expect(grpc::INVALID_ARGUMENT, &Cameras::GetSnapshot, "name: 'cameras/a' kind: 9");
  expect(grpc::INVALID_ARGUMENT, &Cameras::FindDuplicateCameras, "min_correlation: 95");
  expect(grpc::INVALID_ARGUMENT, &v1::EventService::Stub::ListEvents, "types: 99");
  expect(grpc::NOT_FOUND, &v1::DeviceService::Stub::GetDevice, "name: 'devices/other'");
  expect(grpc::INVALID_ARGUMENT, &v1::DeviceService::Stub::GetCapacity, "profile: 'large'");
  expect(grpc::FAILED_PRECONDITION, &v1::DeviceService::Stub::GetCapacity, "decoder: HARDWARE");
  expect(grpc::OK, &v1::DeviceService::Stub::GetDevice, "name: 'devices/cpu'");

  const auto after = test.store.load();
  ASSERT_EQ(after.size(), 1U);
  EXPECT_EQ(as_set(after[0].camera), before);
  EXPECT_EQ(test.api->list_devices({}).devices(0).cameras(), 1);

  const auto status =
      call(server, &Cameras::UpdateCamera, "camera { name: 'cameras/a' analysis { edges { low: -1 } } }");
  google::rpc::Status details;
  google::rpc::ErrorInfo info;
  ASSERT_TRUE(details.ParseFromString(status.error_details()) && details.details(0).UnpackTo(&info));
  EXPECT_EQ(info.reason(), "INVALID_ARGUMENT");
  EXPECT_EQ(info.metadata().at("field"), "analysis.edges.low");
}

TEST(GrpcServer, ARefusalCarriesItsFigures) {
  TestNode test;
  test.options.admission.enforce = true;
  test.restart();
  const GrpcServer server(any_port, *test.api, own_account());
  const auto status =
      call(server, &v1::CameraService::Stub::CreateCamera,
           "camera_id: 'a' camera { uri: 'walk.mp4' profile: '8192x8192@240' analysis { max_side: 0 } }");
  EXPECT_EQ(status.error_code(), grpc::RESOURCE_EXHAUSTED);
  google::rpc::Status details;
  google::rpc::ErrorInfo info;
  ASSERT_TRUE(details.ParseFromString(status.error_details()) && details.details(0).UnpackTo(&info));
  const auto& figures = info.metadata();
  EXPECT_EQ(figures.at("device"), "cpu");
  EXPECT_THAT(status.error_message(), ::testing::HasSubstr("of " + figures.at("resource")));
  EXPECT_GT(std::stod(figures.at("need")), std::stod(figures.at("remaining")));
  EXPECT_TRUE(test.store.load().empty());
}

TEST(GrpcServer, StreamsAChosenCamerasBoxesInSourcePixelsToALimitedNumberOfSubscribers) {
  TestNode test;
  const GrpcServer server(any_port, *test.api, own_account());
  const auto client = connect(server.address());
  test.add("other");
  test.add("shrunk", "uri: 'walk.mp4' analysis { max_side: 104 }");
  const auto frames_of = [](const std::string& id) -> v1::StreamFramesRequest {
    return Text{"cameras: '" + id + "'"};
  };
  ReplyStream<v1::StreamFramesResponse> subscriber;
  EXPECT_THAT([&] { client->stream(frames_of("absent"), subscriber); }, fails_with(ErrorCode::not_found));

  subscriber.subscribed = [&] {
    const ReplyStream<v1::StreamEventsResponse> second;
    EXPECT_THAT([&] { client->stream(v1::StreamEventsRequest(), second); },
                fails_with(ErrorCode::resource_exhausted));
  };
  // Only a box scaled back up can reach past the analysed picture's 104 columns.
  subscriber.send = [&](const v1::StreamFramesResponse& frame) {
    EXPECT_EQ(frame.camera(), "shrunk");
    EXPECT_EQ(frame.source_size().width(), TestNode::clip_size.width);
    return std::none_of(frame.boxes().begin(), frame.boxes().end(),
                        [](const auto& box) { return box.x() > 104; });
  };
  client->stream(frames_of("shrunk"), subscriber);
}

TEST(GrpcServer, HasTheDescriptorsThatReflectionServes) {
  const auto* pool = google::protobuf::DescriptorPool::generated_pool();
  EXPECT_NE(pool->FindServiceByName(v1::DeviceService::service_full_name()), nullptr);
  EXPECT_NE(pool->FindServiceByName("grpc.health.v1.Health"), nullptr);
}

TEST(GrpcServer, DoesNotShareItsPort) {
  TestNode test;
  const GrpcServer first(any_port, *test.api, own_account());
  EXPECT_THAT([&] { const GrpcServer second(first.address(), *test.api, own_account()); },
              fails_with(ErrorCode::unavailable, "in use"));
}

}  // namespace
}  // namespace ocelli::testing
