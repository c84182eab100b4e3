#include "pipeline/calibration/predicted_load.h"

#include <gtest/gtest.h>

#include "tests/pipeline/resources/pretend_machine.h"

namespace ocelli {
namespace {

TEST(PredictedLoad, HasAMainStreamOnlyWhileItStreamsThoughItStaysBooked) {
  CostModel model = testing::pretend_machine().costs;
  model.simulated = true;
  std::vector<RunningCamera> cameras{
      {{.state = CameraState::streaming,
        .stream = parse_profile("640x360@25:h264:600k"),
        .route = DecodeRoute::hardware,
        .main = MainStreamStatus{.wanted = true,
                                 .state = CameraState::streaming,
                                 .stream = parse_profile("1920x1080@10:h264:2M")}},
       {.evidence = {.picture = true, .clip = true}, .main = StreamInfo{}}}};
  const Amounts booked = bookings_of(model, cameras).at(0).cost.amounts_on(DecodeRoute::hardware);

  const PredictedLoad load = predict_load(model, cameras);
  EXPECT_NEAR(load.streaming[Resource::host_cpu], (25 + 10 / 2.0) * 6e-4, 1e-12) << "without pictures";
  EXPECT_NEAR(load.simulator_cores, (25 + 10 / 2.0) * 2e-4, 1e-12);
  EXPECT_GT(load.evidence_booked, 0);

  cameras[0].status.state = CameraState::offline;
  EXPECT_NEAR(predict_load(model, cameras).streaming[Resource::host_cpu], 10 / 2.0 * 6e-4, 1e-12);

  cameras[0].status.state = CameraState::streaming;
  cameras[0].status.main.value().state = CameraState::offline;
  EXPECT_NEAR(predict_load(model, cameras).streaming[Resource::host_cpu], 25 * 6e-4, 1e-12);
  EXPECT_EQ(bookings_of(model, cameras).at(0).cost.amounts_on(DecodeRoute::hardware), booked);
}

}  // namespace
}  // namespace ocelli
