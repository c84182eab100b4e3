#include "bench/report/targets.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace ocelli::bench {
namespace {

Target target(const Records& records, const std::string& name) {
  const std::vector<Target> all = judge_targets(records);
  const auto found = std::ranges::find(all, name, &Target::name);
  if (found == all.end()) throw std::logic_error("no target " + name);
  return *found;
}

TEST(Targets, CompareTwoFiguresOfOneRun) {
  const Records records{
      {{"stages", "npp", "1920x1080", "canny"}, {{"seconds", 30}}},
      {{"stages", "cuda", "1920x1080", "canny"}, {{"seconds", 6}}},
      {{"stages", "cuda", "1920x1080", "morphology+blobs"}, {{"seconds", 8}}},
      {{"ceilings", "cuda", "", "link"}, {{"bytes_per_second", 40}}},
      {{"cameras", "cuda-overlapped", "160x120", "whole"}, {{"upload_bytes_per_second", 30}}}};
  EXPECT_EQ(target(records, "Canny against NPP's best, 1920x1080").measured, 5);
  EXPECT_STREQ(target(records, "Canny against NPP's best, 1920x1080").verdict(), "met");
  EXPECT_STREQ(target(records, "Morphology and blobs against Canny, 1920x1080").verdict(), "missed");
  EXPECT_EQ(target(records, "Overlapped whole analysis as a share of the link, 160x120").measured, 0.75);
}

TEST(Targets, AreNeverMetWithoutThePeerOrOnATimeOfZero) {
  const Records records{{{"stages", "npp", "1920x1080", "canny"}, {}, "missing", ErrorCode::unsupported},
                        {{"stages", "cuda", "1920x1080", "canny"}, {{"seconds", 6}}},
                        {{"stages", "cuda", "1920x1080", "morphology+blobs"}, {{"seconds", 0}}}};
  for (const Target& one : judge_targets(records)) EXPECT_STREQ(one.verdict(), "not measured") << one.name;
}

}  // namespace
}  // namespace ocelli::bench
