#include "service/config/serve_options.h"

#include "service/model/convert.h"
#include "service/model/fields.h"
#include "tests/service/failure.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

const std::filesystem::path source = OCELLI_SOURCE_DIR;

ServeOptions load(const TempDir& folder, const std::string& text) {
  v1::Config config;
  return read_config(folder.write("ocelli.yaml", text), config).blame([&] { return to_options(config); });
}

TEST(ServeOptions, TheSamplesStateEveryDefault) {
  v1::Config config;
  read_config(source / "deploy/ocelli.yaml", config);
  EXPECT_EQ(config.DebugString(), with_defaults({}).DebugString());
  EXPECT_EQ(read_settings(source / "deploy/settings.yaml").DebugString(),
            to_message(AnalysisSettings()).DebugString());
}

// The engine's own tests and tools use the plain structs' defaults.
TEST(ServeOptions, TheDefaultsAreThoseOfThePlainStructs) {
  const auto numbers = [](const ServeOptions& of) {
    const CaptureOptions& capture = of.engine.capture;
    return std::tuple(of.max_subscribers, of.engine.latency_budget, of.engine.batch_wait, of.engine.window,
                      of.engine.software_decode_threads, of.engine.shedding, of.device_options.threads,
                      of.device_options.ring_bytes, capture.stall_timeout, capture.first_retry,
                      capture.max_retry, capture.login_retry, capture.handshakes, of.retention.max_count,
                      of.retention.max_age_days, of.retention.max_mebibytes, of.evidence.quota_bytes,
                      of.capacity.headroom, of.capacity.decoder_sessions, of.capacity.session_probe,
                      of.capacity.share_decoders, of.capacity.sharing_watermark, of.capacity.busy_share,
                      of.capacity.events_per_hour, of.capacity.network_megabits, of.admission.enforce,
                      of.links.lifetime, of.retention.counts_max_age_days, of.search.enabled,
                      of.search.max_age_days, of.search.quota_bytes);
  };
  EXPECT_EQ(numbers(to_options({})), numbers(ServeOptions()));
}

TEST(ServeOptions, TakesWhatTheFileSaysWithPathsFromItsFolder) {
  const TempDir folder;
  folder.write("secret", "hunter2\n");
  const auto options = load(folder, R"(
state: kept
media_root: .
device: CPU
model: big.onnx
engine: {ring_mebibytes: 64, window_seconds: 5, batch_wait_seconds: 0}
capacity: {profiles: [640x480@10]}
cameras: [{id: door, uri: clip.mp4, password_file: secret, decoder: software}])");
  EXPECT_EQ(options.state, folder / "kept");
  EXPECT_EQ(options.model.file, folder / "big.onnx");
  EXPECT_EQ(load(folder, "model: None").model.file, "");
  EXPECT_EQ(options.devices.at(0).kind, DeviceKind::cpu);
  EXPECT_EQ(options.devices.at(0).options.ring_bytes, 64U << 20);
  EXPECT_EQ(options.engine.window.count(), 5);
  EXPECT_EQ(options.engine.batch_wait.count(), 0);
  EXPECT_EQ(options.engine.latency_budget, EngineOptions().latency_budget);
  EXPECT_EQ(options.profiles, (std::vector{StreamInfo{{640, 480}, 10}}));
  EXPECT_EQ(to_spec(options.cameras->at(0).camera),
            (CameraSpec{.id = "door", .source = {"clip.mp4"}, .decoder = DecoderChoice::software}));
  EXPECT_EQ(options.cameras->at(0).camera.password_file(), folder / "secret");
}

TEST(ServeOptions, TakesTheSettingsOfLinksCountsAndSearch) {
  const TempDir folder;
  const auto options = load(folder, R"(
public_url: https://Video.example:8443/site%20one/
links: {lifetime_hours: 0.5, key_file: key}
counts: {max_age_days: 400}
search: {enabled: false, max_age_days: 7, quota_mebibytes: 3})");
  EXPECT_EQ(options.links.public_url->text, "https://Video.example:8443/site%20one");
  EXPECT_EQ(options.links.public_url->prefix, "/site one");
  EXPECT_THAT(options.access.hosts, ::testing::Contains("video.example"));
  EXPECT_EQ(options.links.lifetime, std::chrono::minutes(30));
  EXPECT_EQ(options.links.key_file, folder / "key");
  EXPECT_EQ(options.retention.counts_max_age_days, 400);
  EXPECT_EQ(std::tuple(options.search.enabled, options.search.max_age_days, options.search.quota_bytes),
            std::tuple(false, 7.0, std::size_t{3} << 20));
}

TEST(ServeOptions, AListedCamerasSettingsHaveTheNamesAndTypesOfACameras) {
  for (const auto* listed : fields_of(*v1::Config::ListedCamera::descriptor())) {
    if (listed->name() == "id" || listed->name() == "group" || listed->name() == "force") continue;
    const auto* const field = v1::Camera::descriptor()->FindFieldByName(listed->name());
    ASSERT_NE(field, nullptr) << listed->name();
    EXPECT_EQ(field->type(), listed->type()) << listed->name();
  }
}

TEST(ServeOptions, PointsAtTheLineOfABadValue) {
  const TempDir folder;
  folder.write("short", "hunter2\n");
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"\nengine:\n  ring_mebibytes: -1", "line 3: engine.ring_mebibytes must be from 16"},
           {"capacity:\n  profiles:\n  - 640x360\n  - big", "line 4: capacity.profiles[1]"},
           {"cameras:\n- {id: a, uri: rtsp://x.invalid}\n- id: b\n  uri: rtsp://x.invalid\n  analysis:\n    "
            "edges: {low: 3000}",
            "line 6: cameras[1].analysis.edges.low must be from 0 to 2040"},
           {"cameras:\n- {id: a, uri: rtsp://x.invalid}\n- {id: a, uri: rtsp://y.invalid}",
            "line 3: cameras[1].id 'a' is used twice"},
           {"cameras:\n- id: a", "line 2: cameras[0].uri is missing"},
           {"cameras:\n- id: a\n  uri: clip.mp4", "line 3: cameras[0].uri is wrong"},
           {"grpc: 50051", "line 1: grpc must be HOST:PORT"},
           {"grpc: '[[localhost]]:50051'", "line 1: grpc must be HOST:PORT"},
           {"public_url: video.example", "line 1: public_url must be http://HOST"},
           {"public_url: https://a:b@video.example", "no login or query"},
           {"public_url: 'https://video.example/?a'", "no login or query"},
           {"public_url: http://0.0.0.0:8470", "a host that others can reach"},
           {"links: {key_file: short}", "at least 16 characters"},
           {"links: {key_file: .}", "is not a regular file"},
           {"media_root: nowhere", "is not a folder"}}) {
    const auto& content = text;
    EXPECT_THAT([&] { load(folder, content); }, fails_with(ErrorCode::invalid_argument, words));
  }
}

TEST(ServeOptions, ListensBeyondLoopbackOnlyWhenInsecure) {
  const TempDir folder;
  for (const std::string host : {"0.0.0.0", "[::]", "127.0.0.1.invalid"}) {
    const auto text = "http: '" + host + ":80'\n";
    EXPECT_THAT([&] { load(folder, text); }, fails_with(ErrorCode::invalid_argument, "--insecure"));
    EXPECT_EQ(load(folder, text + "insecure: true").http.text(), host + ":80");
  }
  for (const std::string host : {"127.1.2.3", "[::1]", "localhost"}) {
    EXPECT_EQ(load(folder, "grpc: '" + host + ":1'").grpc.text(), host + ":1");
  }
}

}  // namespace
}  // namespace ocelli::testing
