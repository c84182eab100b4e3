#include "service/model/yaml.h"

#include "ocelli/v1/config.pb.h"
#include "pipeline/base/text_file.h"
#include "tests/service/failure.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using ::testing::Not;

template <typename Schema = v1::Analysis>
std::string read(const std::string& content) {
  const TempDir folder;
  Schema message;
  try {
    read_yaml_file(folder.write("a.yaml", content), message);
  } catch (const Error& error) {
    return std::string(error.what()).substr(folder.path().string().size() + 1);
  }
  return message.ShortDebugString();
}

TEST(Yaml, ReadsTheSameHoweverItWasSaved) {
  const std::string expected = "max_side: 0 background { model: MOG2 } edges { low: 40 l2_gradient: true }";
  const std::string clean = "max_side: 0\nbackground:\n  model: mog2\nedges: {low: 40, l2_gradient: true}\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  for (
      const auto& text : {
          clean,
          "\xEF\xBB\xBF" + clean,
          utf16,
          "---\n" + clean + "\t\n...\n---\n",
          "max_side: 0\r\n\r\nbackground:\r\n  model: Mog2\r\nedges:\r\n  low: 40\r\n  l2_gradient: YES\r\n"s,
          "max_side: 0\rbackground: {model: MOG2}\redges: {low: 4e1, l2_gradient: on}\rfps:"s,
          R"({"maxSide": "0", "Background": {"MODEL": "mog2"}, "edges": {"low": 40.0, "l2-gradient": true}})"s,
      }) {
    EXPECT_EQ(read(text), expected) << text;
  }
  EXPECT_EQ(read("# nothing\n"), "");
}

TEST(Yaml, NamesAMisspeltSettingWithItsLineAndWhatWasMeant) {
  EXPECT_EQ(read("fps: 5\n\nedges:\n  hihg: 90\n"),
            "a.yaml, line 4: unknown setting 'edges.hihg'; did you mean 'high'?");
  EXPECT_THAT(read("motion: {gap: 3}"), HasSubstr("did you mean 'gap_seconds'?"));
  EXPECT_THAT(read("model: mog2"), HasSubstr("did you mean 'background.model'?"));
  EXPECT_THAT(read("edges: {aperture: 5}"), HasSubstr("the choices here are low, high, l2_gradient"));
}

TEST(Yaml, RefusesWhatItCouldOnlyGuessAt) {
  EXPECT_THAT(read("fps: 2,5"), HasSubstr("line 1: fps must be a number"));
  EXPECT_THAT(read("fps: nan"), HasSubstr("fps must be a number"));
  EXPECT_THAT(read("max_side: 1.5"), HasSubstr("max_side must be a whole number"));
  EXPECT_THAT(read("max_side: 99999999999"), HasSubstr("out of range"));
  EXPECT_THAT(read("fps: 1\nFPS: 2"), HasSubstr("line 2: fps is set twice, first on line 1"));
  EXPECT_THAT(read("fps: 1\n---\nfps: 2"), HasSubstr("second document"));
  EXPECT_THAT(read("background: {model: knn}"),
              HasSubstr("must be one of adaptive, mog2, robust, not 'knn'"));
  EXPECT_THAT(read("edges:\n\tlow: 3"), HasSubstr("line 2: YAML is indented with spaces"));
  EXPECT_THAT(read("fps:\u00A05\nmax_side: 0"), HasSubstr("line 1 holds a no-break space"));
  EXPECT_THAT(read("edges: 3"), HasSubstr("edges must hold settings"));
  EXPECT_THAT(read("fps: [1]"), HasSubstr("fps must be a single value"));
  EXPECT_THAT(read("fps: 1\nedges: {low: 1"), HasSubstr("not valid YAML"));
}

TEST(Yaml, TakesAKernelAsRowsOfNumbers) {
  EXPECT_EQ(read("filter: {rows: [[1, 2], {weights: [3, 4]}]}"),
            "filter { rows { weights: 1 weights: 2 } rows { weights: 3 weights: 4 } }");
}

TEST(Yaml, SharesSettingsThroughAnchors) {
  EXPECT_EQ(
      read<v1::Config>("cameras:\n- &first {id: a, user: u, analysis: {fps: 5}}\n- {id: b, <<: *first}"),
      R"(cameras { id: "a" user: "u" analysis { fps: 5 } } cameras { id: "b" user: "u" analysis { fps: 5 } })");
  EXPECT_THAT(read("edges: &self {<<: *self}"), HasSubstr("nested more than"));
  EXPECT_THAT(read("fps: " + std::string(100'000, '[')), HasSubstr("not valid YAML"));
  EXPECT_THAT(read(std::string(5 << 20, '#')), HasSubstr("longer than the limit"));
}

TEST(Yaml, RefusesWhatWouldExpandPastALimit) {
  std::string laughs = "a0: &a0 [x, x]\n";
  std::string chain = "a0: &a0 []\n";
  for (int i = 1; i < 40; ++i) {
    const auto start = "a" + std::to_string(i) + ": &a" + std::to_string(i) + " [";
    const auto alias = "*a" + std::to_string(i - 1);
    laughs += start + alias + ", " + alias + "]\n";
    chain += start + alias + "]\n";
  }
  std::string copies = "device: [&long " + std::string(100'000, 'x');
  for (int i = 0; i < 200; ++i) copies += ", *long";
  EXPECT_THAT(read(laughs), HasSubstr("more than 2000000 names and values"));
  EXPECT_THAT(read<v1::Config>(copies + "]"), HasSubstr("16 MiB"));
  EXPECT_THAT(read(chain), HasSubstr("nested more than 32 deep"));
  EXPECT_THAT(read(","), HasSubstr("out of place"));
}

TEST(Yaml, KnowsWhatIsAskedToBeEmpty) {
  v1::Config config;
  const auto origin = read_yaml(
      "defaults: &all {analysis: {lines: []}}\n"
      "cameras:\n"
      "- {<<: *all, user: '', priority: , labels: {a: , b: ''}, schedule: {}, tls: , analysis: {privacy: [], "
      "zones: }}\n"
      "- {analysis: {}}",
      "a.yaml", config);
  EXPECT_THAT(origin.cleared("cameras[0]"),
              ::testing::ElementsAre("analysis.privacy", "labels.a", "priority", "schedule", "user"));
  EXPECT_THAT(origin.cleared("cameras[1]"), ::testing::IsEmpty());
}

TEST(Yaml, NeverQuotesAPassword) {
  for (const char* text : {"cameras: [{id: a, password:hunter2}]", "cameras: [{password: [hunter2]}]",
                           "cameras: ['rtsp://u:hunter2@host/']", "gpu: rtsp://u:hunter2@host/"}) {
    EXPECT_THAT(read<v1::Config>(text), ::testing::AllOf(HasSubstr("line 1"), Not(HasSubstr("hunter2"))));
  }
}

TEST(PasswordFile, IsOneLineKeptAsTyped) {
  const TempDir folder;
  EXPECT_EQ(read_password_file(folder.write("p", "\xEF\xBB\xBF p@ss#1/%? \r\n\r\n")), " p@ss#1/%? ");
  for (const char* content : {"", "\n", "user\npassword\n"}) {
    EXPECT_THAT([&] { read_password_file(folder.write("p", content)); },
                fails_with(ErrorCode::invalid_argument));
  }
  EXPECT_THAT([&] { read_password_file(folder / "none"); }, fails_with(ErrorCode::not_found, "none"));
}

}  // namespace
}  // namespace ocelli::testing
