#include "service/model/setting_options.h"

#include "ocelli/v1/config.pb.h"
#include "pipeline/capture/trust.h"
#include "pipeline/scene/timetable.h"
#include "service/model/camera_fields.h"
#include "service/model/convert.h"
#include "service/model/device_choice.h"
#include "service/model/evidence_policy.h"
#include "service/model/yaml.h"
#include "tests/service/failure.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

template <typename Settings>
double max_of(const char* path) {
  return setting_of(*field_at(*Settings::descriptor(), path)).max();
}

template <typename Settings, typename Check>
std::string refusal(const std::string& yaml, Check check) {
  Settings settings;
  read_yaml(yaml, "test", settings);
  try {
    check(settings);
  } catch (const InvalidSetting& error) {
    return error.what();
  }
  return "";
}

std::string camera_refusal(const std::string& yaml) {
  return refusal<v1::Camera>("name: cameras/a\nuri: a.mp4\n" + yaml,
                             [](const v1::Camera& camera) { to_spec(accepted(camera)); });
}

TEST(Settings, ThePlainStructsHaveTheProtosDefaults) {
  EXPECT_EQ(to_message(AnalysisSettings()).DebugString(), defaults_of<v1::Analysis>().DebugString());

  const v1::Camera bare = Text{R"(name: "cameras/a" analysis {
      zones {id: "z" polygon {x: 0 y: 0} polygon {x: 1 y: 0} polygon {x: 1 y: 1}}
      lines {id: "l" start {x: 0 y: 0} end {x: 1 y: 1}}})"};
  v1::Camera whole = bare;
  set_defaults(whole);
  set_defaults(*whole.mutable_analysis()->mutable_zones(0));
  set_defaults(*whole.mutable_analysis()->mutable_lines(0));
  ASSERT_TRUE(whole.has_transport() && whole.analysis().zones(0).has_gap_seconds());
  EXPECT_EQ(to_spec(bare), to_spec(whole));
  EXPECT_EQ(evidence_policy(bare).pre_roll, evidence_policy(whole).pre_roll);
  EXPECT_EQ(evidence_policy(bare).post_roll, evidence_policy(whole).post_roll);
}

TEST(Settings, TheProtosLimitsAreThoseThatTheCodeHasRoomFor) {
  EXPECT_EQ(max_of<v1::Analysis>("max_side"), max_picture_side);
  for (const char* path : {"size", "rows"}) EXPECT_EQ(max_of<v1::Filter>(path), FilterSettings::max_side);
  EXPECT_EQ(max_of<v1::Filter::Row>("weights"), FilterSettings::max_side);
  for (const char* path : {"open_radius", "close_radius"}) {
    EXPECT_EQ(max_of<v1::Morphology>(path), MorphologySettings::max_radius);
  }
  EXPECT_EQ(max_of<v1::Analysis>("ignore"), AnalysisSettings::max_shapes);
  EXPECT_EQ(max_of<v1::Schedule>("periods"), Timetable::max_periods);
  EXPECT_EQ(max_of<v1::Camera>("tls.ca"), max_authorities_bytes);
  EXPECT_EQ(max_of<v1::Config>("gpu"), max_gpu);
}

int count_single_settings(const Descriptor& type) {
  int count = 0;
  for (const auto* field : fields_of(type)) {
    if (!field->is_repeated())
      count += is_section(*field) ? count_single_settings(*field->message_type()) : 1;
  }
  return count;
}

// Another value that the setting may have. 2 keeps an odd number odd.
double other_value(const FieldDescriptor& field, double usual) {
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) return 1 - usual;
  if (field.enum_type() != nullptr) return usual == 1 ? 2 : 1;
  const v1::Setting& limits = setting_of(field);
  if (usual + 2 <= limits.max()) return usual + 2;
  return usual == limits.max() ? limits.min() : limits.max();
}

// A field that the conversion forgot, or gave to the wrong member, would not come back changed and alone.
TEST(Settings, EveryFieldOfTheMessageReachesItsOwnMember) {
  const auto defaults = to_message(AnalysisSettings());
  const auto paths = populated_paths(defaults);
  EXPECT_EQ(std::ssize(paths), count_single_settings(*v1::Analysis::descriptor()));
  for (const auto& path : paths) {
    v1::Analysis given;
    set_number(given, path,
               other_value(*field_at(*v1::Analysis::descriptor(), path), get_number(defaults, path).value()));
    auto expected = defaults;
    expected.MergeFrom(given);
    EXPECT_NE(expected.DebugString(), defaults.DebugString()) << path;
    EXPECT_EQ(to_message(to_settings(given)).DebugString(), expected.DebugString()) << path;
  }
}

TEST(Settings, EveryNumberOfAZoneAndALineReachesItsOwnMember) {
  const v1::Analysis defaults = to_message(to_settings(Text{R"(
      zones {id: "a" polygon {x: 0 y: 0} polygon {x: 1 y: 0} polygon {x: 1 y: 1}}
      lines {id: "b" start {x: 0 y: 0} end {x: 1 y: 1}})"}));
  for (const auto* shapes :
       {field_at(*v1::Analysis::descriptor(), "zones"), field_at(*v1::Analysis::descriptor(), "lines")}) {
    for (const auto* field : fields_of(*shapes->message_type())) {
      if (setting_of(*field).default_().empty()) continue;
      v1::Analysis given = defaults;
      Message& shape = *v1::Analysis::GetReflection()->MutableRepeatedMessage(&given, shapes, 0);
      const auto usual = get_number(shape, field->name());
      ASSERT_TRUE(usual) << field->full_name();
      set_number(shape, field->name(), other_value(*field, usual.value()));
      EXPECT_NE(given.DebugString(), defaults.DebugString()) << field->full_name();
      EXPECT_EQ(to_message(to_settings(given)).DebugString(), given.DebugString()) << field->full_name();
    }
  }
}

TEST(Settings, ARefusalNamesTheSettingAndItsLimits) {
  const std::string triangle = "polygon: [{x: 0, y: 0}, {x: 1, y: 0}, {x: 1, y: 1}]";
  for (const auto& [yaml, words] : std::vector<std::pair<std::string, std::string>>{
           {"priority: 1000", ""},
           {"priority: -1001", "priority must be from -1000 to 1000, not -1001"},
           {"user: " + std::string(257, 'u'), "user is longer than 256 bytes"},
           {R"(device: "a\tb")", "device must be UTF-8 without control characters"},
           {"evidence: {pre_roll_seconds: 60.5}", "evidence.pre_roll_seconds must be from 0 to 60, not 60.5"},
           {"schedule: {periods: [{start: '08:00'}]}", "schedule.periods[0].end is missing"},
           {"analysis: {background: {mog2: {history: 1}}}",
            "analysis.background.mog2.history must be from 2 to 1000000, not 1"},
           {"analysis: {background: {mog2: {var_min: 80}}}",
            "analysis.background.mog2.var_max must be from 80 to 65025, not 75"},
           {"analysis: {filter: {kind: custom, rows: [[]]}}",
            "analysis.filter.rows must hold 1 to 63 rows of 1 to 63 weights"},
           {"analysis: {privacy: [{}]}", "analysis.privacy[0].polygon must have 3 to 64 points, not 0"},
           {"analysis: {lines: [{id: a, start: {x: 0, y: 0}, end: {x: 50, y: 0}}]}",
            "analysis.lines[0].end.x must be a share of the picture from 0 to 1, not 50"},
           {"analysis: {zones: [{" + triangle + "}]}", "analysis.zones[0].id is missing"},
           {"analysis: {zones: [{id: a/b, " + triangle + "}]}",
            "analysis.zones[0].id must be 1 to 63 letters, digits, '-', '_' and '.', starting with a letter "
            "or "
            "digit"}}) {
    EXPECT_EQ(camera_refusal(yaml), words);
  }
  EXPECT_THAT([] { to_settings(Text{"fps: nan"}); },
              fails_with(ErrorCode::invalid_argument, "fps must be from 0 to 1000, not nan"));
}

TEST(Settings, TheConfigurationIsCheckedByItsOptions) {
  const auto refused = [](const char* yaml) { return refusal<v1::Config>(yaml, check_settings); };
  EXPECT_EQ(refused("defaults: {user: shared}"), "");
  EXPECT_EQ(refused("mqtt: {user: u}"), "mqtt.url is missing");
  EXPECT_EQ(refused("webhooks: [{url: u, timeout_seconds: 0}]"),
            "webhooks[0].timeout_seconds must be from 0.1 to 300, not 0");
  EXPECT_EQ(refused("capture: {first_retry_seconds: 20}"),
            "capture.max_retry_seconds must be from 20 to 86400, not 15");

  const auto defaults = defaults_of<v1::Config>();
  EXPECT_NO_THROW(check_settings(defaults));
  EXPECT_FALSE(defaults.has_mqtt() || defaults.has_tls() || defaults.has_defaults());
  EXPECT_EQ(defaults.capacity().profiles(2), "640x360@25:h264");
}

TEST(Settings, EveryPathIsVisitedAndNothingElse) {
  v1::Config config = Text{R"(grpc: "a:1" state: "s" tls {key_file: "k"} webhooks {id: "w" ca_file: "c"})"};
  for_each_file(config, [](std::string& path) { path.insert(0, "/etc/"); });
  const v1::Config expected =
      Text{R"(grpc: "a:1" state: "/etc/s" tls {key_file: "/etc/k"} webhooks {id: "w" ca_file: "/etc/c"})"};
  EXPECT_EQ(config.DebugString(), expected.DebugString());
}

}  // namespace
}  // namespace ocelli::testing
