#include "pipeline/scene/search/coding.h"

#include "tests/pipeline/scene/search/random_sightings.h"
#include "vision/error.h"

namespace ocelli::search {
namespace {

constexpr Period some_minutes{1'800'000'000, 1'800'000'900};

TEST(SearchCoding, AnySightingsComeBackAsTheyWere) {
  EXPECT_EQ(decode(encode({})), Sightings());
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Sightings seen = testing::random_sightings(random, some_minutes);
    EXPECT_EQ(decode(encode(seen)), seen) << seed;
  }
}

TEST(SearchCoding, BytesThatAreCutShortOrRunOnAreRefused) {
  const std::string bytes =
      encode({{{5, 9}}, {{6, {1, 3}}}, {{{60, 1}, ObjectClass::animal, {{61, {1, 2, 3, 4}}}}}});
  for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(decode(bytes.substr(0, size)), Error);
  EXPECT_THROW(decode(bytes + '\0'), Error);
}

TEST(Sightings, WhatWasErasedFromEitherOfTwoCopiesIsPutBackByTheOther) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Sightings whole = testing::random_sightings(random, some_minutes);
    const auto cut = static_cast<std::int64_t>(some_minutes.start + random() % 900);
    Sightings later = whole;
    later.erase({0, cut});
    ASSERT_TRUE(later.empty() || later.extent().start >= cut);
    Sightings earlier = whole;
    earlier.erase({cut + 20, end_of_time});
    ASSERT_TRUE(earlier.empty() || earlier.extent().end <= cut + 20);
    later.append(earlier);
    later.tidy();
    EXPECT_EQ(later, whole) << seed;
  }
}

}  // namespace
}  // namespace ocelli::search
