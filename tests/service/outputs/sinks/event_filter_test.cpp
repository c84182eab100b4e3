#include "service/outputs/sinks/event_filter.h"

#include <gtest/gtest.h>

#include "service/model/names.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

v1::Event event(int sequence, const std::string& fields) {
  return Text{"id: '" + event_id(sequence) + "' camera: 'door' " + fields};
}

v1::Event visit(int sequence, const std::string& type, int track, const std::string& kind) {
  return event(sequence, "type: " + type + " visit { zone: 'yard' track { id: " + std::to_string(track) +
                             " class: " + kind + " } }");
}

TEST(EventFilter, AnEndFollowsItsStartThoughItsTrackHasChangedClass) {
  const DeliveryOptions options{.classes = {ObjectClass::person}};
  EventFilter filter(options, {});
  EXPECT_TRUE(filter.takes(visit(1, "ZONE_ENTERED", 7, "PERSON")));
  EXPECT_FALSE(filter.takes(visit(2, "ZONE_ENTERED", 8, "ANIMAL")));
  EXPECT_FALSE(filter.takes(visit(3, "ZONE_LEFT", 8, "ANIMAL")));
  EXPECT_TRUE(filter.takes(visit(4, "ZONE_LEFT", 7, "ANIMAL")));
  EXPECT_TRUE(filter.takes(visit(4, "ZONE_LEFT", 7, "ANIMAL"))) << "when it is sent again";
  EXPECT_FALSE(filter.takes(visit(6, "ZONE_LEFT", 7, "ANIMAL")));
}

TEST(EventFilter, AnEndFollowsItsStartThoughItsCameraHasLostTheLabel) {
  const DeliveryOptions options{.labels = {{"site", "north"}}};
  bool labelled = true;
  EventFilter filter(options, [&](const std::string&, const WantedLabels&) { return labelled; });
  EXPECT_TRUE(filter.takes(event(1, "type: MOTION_STARTED")));
  labelled = false;
  EXPECT_TRUE(filter.takes(event(2, "type: MOTION_ENDED")));
  EXPECT_FALSE(filter.takes(event(3, "type: MOTION_STARTED")));
  EXPECT_FALSE(filter.takes(event(4, "type: MOTION_ENDED")));
}

}  // namespace
}  // namespace ocelli::testing
