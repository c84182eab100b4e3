#include "service/outputs/sinks/sink_config.h"

#include <gtest/gtest.h>

#include "service/model/fields.h"
#include "vision/error.h"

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

}  // namespace
}  // namespace ocelli::testing
