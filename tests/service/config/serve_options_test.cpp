#include "service/config/serve_options.h"

#include "pipeline/base/text_file.h"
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
  EXPECT_EQ(config.DebugString(), default_config().DebugString());
  EXPECT_EQ(read_settings(source / "deploy/settings.yaml").DebugString(),
            to_message(AnalysisSettings()).DebugString());
}

TEST(ServeOptions, TheManualNamesEverySetting) {
  const auto manual = read_text_file(source / "docs/configuration.md", 1 << 20);
  for (const auto& paths :
       {populated_paths(default_config()), populated_paths(to_message(AnalysisSettings()))}) {
    for (const auto& path : paths) EXPECT_NE(manual.find("`" + path + "`"), std::string::npos) << path;
  }
}

TEST(ServeOptions, TakesWhatTheFileSaysWithPathsFromItsFolder) {
  const TempDir folder;
  folder.write("secret", "hunter2\n");
  const auto options = load(folder, R"(
state: kept
media_root: .
device: CPU
engine: {ring_mebibytes: 64, window_seconds: 5, batch_wait_seconds: 0}
capacity: {profiles: [640x480@10]}
cameras: [{id: door, uri: clip.mp4, password_file: secret, decoder: software}])");
  EXPECT_EQ(options.state, folder / "kept");
  EXPECT_EQ(options.devices.at(0).kind, DeviceKind::cpu);
  EXPECT_EQ(options.devices.at(0).options.ring_bytes, 64U << 20);
  EXPECT_EQ(options.engine.window.count(), 5);
  EXPECT_EQ(options.engine.batch_wait.count(), 0);
  EXPECT_EQ(options.engine.latency_budget, EngineOptions().latency_budget);
  EXPECT_EQ(options.profiles, (std::vector{StreamProfile{{640, 480}, 10}}));
  EXPECT_EQ(to_spec(options.cameras->at(0).camera),
            (CameraSpec{"door", {"clip.mp4"}, DecoderChoice::software}));
  EXPECT_EQ(options.cameras->at(0).camera.password_file(), folder / "secret");
}

TEST(ServeOptions, PointsAtTheLineOfABadValue) {
  const TempDir folder;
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

// A field that the conversion forgot, or gave to the wrong member, would not come back changed and alone.
TEST(Settings, EveryFieldOfTheMessageReachesItsOwnMember) {
  const auto defaults = to_message(AnalysisSettings());
  const auto paths = populated_paths(defaults);
  int leaves = 0;
  const std::function<void(const google::protobuf::Descriptor&)> count = [&](const auto& type) {
    for (int i = 0; i < type.field_count(); ++i) {
      if (type.field(i)->is_repeated()) continue;
      type.field(i)->message_type() != nullptr ? count(*type.field(i)->message_type()) : void(++leaves);
    }
  };
  count(*v1::Analysis::descriptor());
  EXPECT_EQ(std::ssize(paths), leaves);

  for (const auto& path : paths) {
    const double usual = get_number(defaults, path).value();
    double changed = usual > 0 && usual < 1 ? usual / 2 : usual + 1;
    if (path == "filter.size") changed = 5;
    if (path == "background.model") changed = v1::Background::MOG2;
    if (path == "background.robust.detect_shadows" || path == "tamper.enabled") changed = 0;
    v1::Analysis given;
    set_number(given, path, changed);
    auto expected = defaults;
    expected.MergeFrom(given);
    EXPECT_EQ(to_message(to_settings(given)).DebugString(), expected.DebugString()) << path;
  }
}

}  // namespace
}  // namespace ocelli::testing
