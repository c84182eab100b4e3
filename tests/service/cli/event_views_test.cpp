#include <gmock/gmock.h>

#include "service/cli/views.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

TEST(EventViews, NameTheSurestTrackOfEachClassAndNoUnknownOne) {
  EXPECT_EQ(cli::event_details(Text{R"(type: MOTION_STARTED motion {
                tracks {class: VEHICLE label: 'truck' confidence: 0.5} tracks {class: UNKNOWN}
                tracks {class: PERSON label: 'person' confidence: 0.6}
                tracks {class: PERSON label: 'person' confidence: 0.9}})"}),
            "0 regions, person (90%), vehicle (truck, 50%)");
  EXPECT_EQ(cli::event_details(Text{"type: ZONE_ENTERED visit {zone: 'a' track {id: 3 class: UNKNOWN}}"}),
            "a, track 3, 0x0 at 0,0");
}

TEST(EventViews, NameEachPieceOfEvidenceWithItsStateUnlessAllIsWell) {
  EXPECT_EQ(cli::evidence_states(Text{R"(evidence_status {kind: PICTURE state: READY}
                                         evidence_status {kind: CLIP state: PENDING})"})
                .text,
            "picture, clip pending");
  EXPECT_EQ(cli::evidence_states(Text{R"(evidence_status {kind: PICTURE state: READY reason: 'small'}
                                         evidence_status {kind: CLIP state: LOST reason: 'full'})"})
                .text,
            "picture degraded, clip lost");
}

}  // namespace
}  // namespace ocelli::testing
