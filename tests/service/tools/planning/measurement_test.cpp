#include "service/tools/planning/measurement.h"

#include <gmock/gmock.h>

#include "service/tools/planning/html_report.h"

namespace ocelli {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Measurement, ScalesTimeOnlyWhereTheSearchExcludesTheEstimate) {
  RampSearch search(100, 1000, 0.1);
  search.record(StepOutcome::real_time);
  search.record(StepOutcome::behind);
  const auto scale = [&](int estimate, Resource resource) {
    return scale_from({estimate, 0, resource}, search)[resource];
  };
  EXPECT_EQ(scale(105, Resource::gpu_time), 1);
  EXPECT_EQ(scale(150, Resource::gpu_time), 1.5);
  EXPECT_EQ(scale(50, Resource::host_cpu), 0.5);
  EXPECT_EQ(scale(150, Resource::decoder_sessions), 1);
}

TEST(Measurement, IsDisturbedByNeighboursOnlyOnAFullHost) {
  v1::Measurement measurement;
  *measurement.add_steps() =
      to_message(RampStep{.outcome = StepOutcome::behind, .service_cores = 5, .other_cores = 3});
  EXPECT_EQ(disturbance(measurement, 8), 3);
  EXPECT_EQ(disturbance(measurement, 16), std::nullopt);
}

TEST(HtmlReport, KeepsTextAsTextAndLoadsNothing) {
  const std::string markup = "<img src=x>{0}";
  v1::MachineReport report;
  report.set_device_display_name(markup);
  report.set_driver_version(markup);
  auto& measurement = *report.mutable_measurement();
  measurement.set_source(markup);
  measurement.add_notes(markup);
  *measurement.add_steps() =
      to_message(RampStep{3, StepOutcome::behind, {.reason = markup, .analysed_ratio = 0.75}});
  const std::string html = html_report(report);
  EXPECT_THAT(html, HasSubstr("&lt;img src=x&gt;{0}"));
  EXPECT_THAT(html, HasSubstr("3 cameras: 25.0%"));
  for (const char* absent : {"<img", "<script", "://", "nan"}) EXPECT_THAT(html, Not(HasSubstr(absent)));
}

}  // namespace
}  // namespace ocelli
