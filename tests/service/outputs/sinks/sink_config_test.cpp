#include "service/outputs/sinks/sink_config.h"

#include <gtest/gtest.h>

#include "service/model/fields.h"
#include "tests/service/failure.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

// An empty section either makes a sink or is refused for what it lacks.
bool heeds(const FieldDescriptor& field) {
  v1::Config config;
  if (field.is_repeated()) {
    v1::Config::GetReflection()->AddMessage(&config, &field);
  } else {
    v1::Config::GetReflection()->MutableMessage(&config, &field);
  }
  try {
    return !to_sink_options(config, nullptr).empty();
  } catch (const Error&) {
    return true;
  }
}

TEST(SinkConfig, NoKindOfSinkInTheConfigurationIsIgnored) {
  int kinds = 0;
  for (const auto* field : fields_of(*v1::Config::descriptor())) {
    const Descriptor* const type = field->message_type();
    const bool sink = type != nullptr && field_at(*type, "cameras") != nullptr &&
                      field_at(*type, "max_retry_seconds") != nullptr;
    if (!sink) continue;
    ++kinds;
    EXPECT_TRUE(heeds(*field)) << field->name();
  }
  EXPECT_GE(kinds, 2);
  EXPECT_FALSE(heeds(*field_at(*v1::Config::descriptor(), "capacity")));
}

DeliveryOptions webhook_with(const std::string& settings, const std::string& path = "/topic") {
  return to_sink_options(Text{"webhooks { id: 'a' url: 'http://127.0.0.1" + path + "' " + settings + " }"},
                         nullptr)
      .at(0)
      .delivery;
}

TEST(SinkConfig, LeavesOnlyTheTypesThatCanPassTheOtherFilters) {
  using ::testing::UnorderedElementsAre;
  using Event = v1::Event;
  EXPECT_THAT(webhook_with("").types, ::testing::IsEmpty());
  EXPECT_THAT(webhook_with("lines: 'gate'").types, UnorderedElementsAre(Event::LINE_CROSSED));
  EXPECT_THAT(webhook_with("format: NTFY").types,
              UnorderedElementsAre(Event::ZONE_OCCUPIED, Event::ZONE_ENTERED, Event::LINE_CROSSED,
                                   Event::TAMPER_STARTED));
  EXPECT_THAT(webhook_with("format: NTFY zones: 'yard'").types,
              UnorderedElementsAre(Event::ZONE_OCCUPIED, Event::ZONE_ENTERED));
}

TEST(SinkConfig, RefusesAFilterThatCanLetNothingThrough) {
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"zones: 'back yard'", "webhooks[0].zones has 'back yard', but an id must be"},
           {"lines: ''", "webhooks[0].lines has ''"},
           {"zones: 'yard' types: 'tamper_started'",
            "has tamper_started, but zones lets no such event through"},
           {"lines: 'gate' types: 'zone_occupied'", "has zone_occupied, but lines lets"},
           {"zones: 'yard' lines: 'gate' types: 'zone_left'", "lines has no effect"},
           {"classes: PERSON types: 'scene_changed'", "has scene_changed, but classes lets"},
           {"classes: CLASS_UNSPECIFIED", "webhooks[0].classes"},
           {"labels { key: 'site=north' }", "labels has 'site=north', which no camera can have"}}) {
    EXPECT_THAT([&] { webhook_with(mistake.first); },
                fails_with(ErrorCode::invalid_argument, mistake.second));
  }
  EXPECT_THAT([] { webhook_with("format: NTFY", "/"); },
              fails_with(ErrorCode::invalid_argument, "must end in the topic"));
}

}  // namespace
}  // namespace ocelli::testing
