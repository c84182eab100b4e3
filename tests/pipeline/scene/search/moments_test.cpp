#include "pipeline/scene/search/moments.h"

#include <set>

#include "tests/pipeline/scene/search/random_sightings.h"

namespace ocelli::search {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// In cells, without the right and the lower side.
Polygon rectangle(double left, double top, double right, double bottom) {
  const auto point = [](double x, double y) { return Point{x / grid_side, y / grid_side}; };
  return {point(left, top), point(right, top), point(right, bottom), point(left, bottom)};
}

// It gives no more than is asked for, and as the store does, only the class that a track had by then.
Source source_of(const Sightings& seen, std::int64_t classes_from = 0) {
  return [&seen, classes_from](Period period) {
    Sightings part = seen;
    part.erase({0, period.start});
    part.erase({period.end, end_of_time});
    for (Trail& trail : part.trails) {
      if (period.end <= classes_from) trail.kind = ObjectClass::unknown;
    }
    return part;
  };
}

Page all_pages(Query query, const Source& source) {
  Sightings gaps;
  Page all;
  for (; query.period.start < query.period.end; query.period.start = all.end) {
    const Page page = find_moments(query, source);
    EXPECT_LE(page.moments.size(), query.limit);
    all.moments.insert(all.moments.end(), page.moments.begin(), page.moments.end());
    gaps.append({page.not_watched});
    all.end = page.end;
  }
  gaps.tidy();
  all.not_watched = gaps.watched;
  return all;
}

std::vector<Period> periods_of(const Page& page) {
  std::vector<Period> periods(page.moments.size());
  std::ranges::transform(page.moments, periods.begin(), &Moment::period);
  return periods;
}

class SearchMoments : public ::testing::Test {
 protected:
  void stir(Period period, std::uint32_t top_row = 1) {
    for (auto second = period.start; second < period.end; ++second)
      seen.foreground.push_back({second, {top_row}});
    seen.tidy();
  }
  void stand(Period period, ObjectClass kind, FineBox box = {0, 0, 7, 7}) {
    Trail& trail =
        seen.trails.emplace_back(Trail{{period.start * ticks_per_second, std::ssize(seen.trails)}, kind});
    for (auto second = period.start; second < period.end; ++second)
      trail.steps.push_back({second * ticks_per_second, box});
    seen.tidy();
  }
  std::vector<Period> found() { return periods_of(page = all_pages(query, source_of(seen))); }

  Sightings seen{{{0, 20'000}}};
  Query query{.region = rectangle(0, 0, 4, 1), .period = {0, 20'000}};
  Page page;
};

TEST_F(SearchMoments, NeighbouringSecondsAreJoinedAlsoAcrossAWindowAndThePeakIsTheFullest) {
  stir({3590, 3599});
  stir({3602, 3604}, 0b10111);
  stir({3608, 3609});
  stir({4000, 4010}, 0b10000);
  EXPECT_THAT(found(), ElementsAre(Period{3590, 3604}, Period{3608, 3609}));
  EXPECT_EQ(page.moments[0].peak, 3602);
  EXPECT_EQ(page.moments[0].peak_share, 0.75);
  query.least_seconds = 2;
  EXPECT_THAT(found(), ElementsAre(Period{3590, 3604}));
}

TEST_F(SearchMoments, WhatNeverStopsIsCutIntoPartsOfWhichNoneIsTooShort) {
  stir({100, 480});
  EXPECT_THAT(found(), ElementsAre(Period{100, 220}, Period{220, 340}, Period{340, 480}));
  query.least_seconds = 150;
  EXPECT_THAT(found(), ElementsAre(Period{100, 250}, Period{250, 480}));
}

TEST_F(SearchMoments, ATrackThatCrossesAThinRegionBetweenTwoStepsIsFound) {
  seen.trails = {{{1000, 4}, ObjectClass::vehicle, {{1000, {0, 100, 3, 103}}, {1030, {240, 100, 243, 103}}}}};
  query.region = {{0.5, 0}, {0.5001, 0}, {0.5001, 1}};
  for (const auto& classes : {std::vector<ObjectClass>(), {ObjectClass::vehicle}}) {
    query.classes = classes;
    ASSERT_THAT(found(), ElementsAre(Period{101, 102}));
    EXPECT_EQ(page.moments[0].paths.at(0).track, 4);
  }
  query.classes = {ObjectClass::person};
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(SearchMoments, AParkedCarIsAMomentOnlyForWhoeverAsksForVehicles) {
  stand({100, 200}, ObjectClass::vehicle);
  stir({150, 152});
  EXPECT_THAT(found(), ElementsAre(Period{150, 152}));
  query.classes = {ObjectClass::vehicle};
  ASSERT_THAT(found(), ElementsAre(Period{100, 200}));
  EXPECT_THAT(page.moments[0].paths.at(0).points, SizeIs(most_points));
}

TEST_F(SearchMoments, AClassFoundLongAfterTheSearchEndsCounts) {
  stand({100, 2000}, ObjectClass::person);
  query.period = {90, 110};
  query.classes = {ObjectClass::person};
  EXPECT_THAT(periods_of(find_moments(query, source_of(seen, 1990))), ElementsAre(Period{100, 110}));
  query.classes = {ObjectClass::unknown};
  EXPECT_THAT(periods_of(find_moments(query, source_of(seen, 1990))), IsEmpty());
}

TEST_F(SearchMoments, OfACrowdThoseWhoStayLongestAreShown) {
  for (int track = 0; track < 40; ++track) stand({100, 101 + track}, ObjectClass::person);
  query.classes = {ObjectClass::person};
  ASSERT_THAT(found(), SizeIs(1));
  ASSERT_THAT(page.moments[0].paths, SizeIs(most_paths));
  EXPECT_EQ(page.moments[0].paths[0].track, 39);
}

TEST_F(SearchMoments, APrivacyAreaHidesEveryCellThatItReachesIntoUntilItsTime) {
  stir({100, 101}, 0b10);
  stir({200, 201}, 0b100);
  stir({400, 401}, 0b10);
  stand({150, 160}, ObjectClass::person, {8, 0, 15, 7});
  query.privacy = {{{rectangle(0, 0, 1.01, 1)}, 300}};
  EXPECT_THAT(found(), ElementsAre(Period{200, 201}, Period{400, 401}));
  query.classes = {ObjectClass::person};
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(SearchMoments, APathLeavesOutItsPointsInAPrivacyArea) {
  seen.trails = {{{1000, 1}, ObjectClass::person, {{1000, {0, 0, 7, 7}}, {1005, {8, 0, 15, 7}}}}};
  query.privacy = {{{rectangle(0, 0, 1, 1)}}};
  ASSERT_THAT(found(), SizeIs(1));
  EXPECT_THAT(page.moments[0].paths.at(0).points, ElementsAre(Point{12.0 / 256, 7.5 / 256}));
}

TEST_F(SearchMoments, NeitherTheFutureNorTheSecondsWhoseFramesAreOnTheirWayAreAGap) {
  seen.watched = {{50, 100}};
  query.now = 102;
  found();
  EXPECT_THAT(page.not_watched, ElementsAre(Period{0, 50}));
  query.now = 110;
  found();
  EXPECT_THAT(page.not_watched, ElementsAre(Period{0, 50}, Period{100, 110}));
}

TEST_F(SearchMoments, APageEndsAfterAWeekButNotInsideAMoment) {
  seen.watched = {{0, 2 * page_seconds}};
  stir({page_seconds - 10, page_seconds + 10});
  query.period = seen.watched[0];
  EXPECT_EQ(find_moments(query, source_of(seen)).end, page_seconds - 10);
  EXPECT_THAT(found(), ElementsAre(Period{page_seconds - 10, page_seconds + 10}));
}

TEST_F(SearchMoments, APageEndsOnceItHasManyGaps) {
  seen.watched.clear();
  for (int second = 0; second < 20'000; second += 5) seen.watched.push_back({second, second + 1});
  EXPECT_THAT(find_moments(query, source_of(seen)).not_watched, SizeIs(1440));
  found();
  EXPECT_THAT(page.not_watched, SizeIs(4000));
}

bool any_set(const Cells& cells, Box within) {
  for (int y = within.y; y < within.y + within.height; ++y) {
    for (int x = within.x; x < within.x + within.width; ++x) {
      if ((cells[y] >> x & 1) != 0) return true;
    }
  }
  return false;
}

// The seconds in which something was in a rectangle of whole cells. Without `sure`, with those in which a box
// may have been there on its way from one step to the next.
std::set<std::int64_t> plain_hits(const Sightings& seen, Box cells, const std::vector<ObjectClass>& classes,
                                  bool sure) {
  std::set<std::int64_t> hits;
  for (const Foreground& each : seen.foreground) {
    if (classes.empty() && any_set(each.cells, cells)) hits.insert(each.second);
  }
  const auto reach = [&](FineBox a, FineBox b) {
    return std::min(a.left, b.left) / 8 < cells.x + cells.width &&
           std::max(a.right, b.right) / 8 >= cells.x && std::min(a.top, b.top) / 8 < cells.y + cells.height &&
           std::max(a.bottom, b.bottom) / 8 >= cells.y;
  };
  for (const Trail& trail : seen.trails) {
    if (classes.empty() ? sure : trail.kind != classes[0]) continue;
    for (std::size_t i = 0; i < trail.steps.size(); ++i) {
      const Step to = trail.steps[i];
      const Step from = sure || i == 0 || to.tick - trail.steps[i - 1].tick > 100 ? to : trail.steps[i - 1];
      for (auto second = from.second(); second <= to.second() && reach(from.box, to.box); ++second)
        hits.insert(second);
    }
  }
  return hits;
}

TEST(SearchMomentsOfAnyRecord, AgreeWithAPlainSearchInPagesOfAnySize) {
  const Period period{1000, 9000};
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Sightings seen = testing::random_sightings(random, period);
    const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
    const Box cells{below(16), below(16), 1 + below(16), 1 + below(16)};
    Query query{.region = rectangle(cells.x, cells.y, cells.x + cells.width, cells.y + cells.height),
                .period = period,
                .limit = 1000};
    if (seed % 2 == 1) query.classes = {static_cast<ObjectClass>(below(4))};
    const Page page = all_pages(query, source_of(seen));

    const auto possible = plain_hits(seen, cells, query.classes, false);
    auto unfound = plain_hits(seen, cells, query.classes, true);
    for (std::int64_t before = 0; const Moment& moment : page.moments) {
      const auto [start, end] = moment.period;
      EXPECT_GE(start, std::exchange(before, end));
      EXPECT_LE(end - start, part_seconds + shortest_rest_seconds + 3 * longest_lull_seconds);
      EXPECT_TRUE(possible.contains(start) && possible.contains(end - 1));
      for (auto second = start; second < end; ++second)
        ASSERT_LE(*possible.lower_bound(second) - second, longest_lull_seconds);
      unfound.erase(unfound.lower_bound(start), unfound.lower_bound(end));
    }
    EXPECT_THAT(unfound, IsEmpty());

    Sightings unwatched{{period}};
    for (const Period watched : seen.watched) unwatched.erase(watched);
    EXPECT_EQ(page.not_watched, unwatched.watched);

    query.limit = 1 + below(9);
    const Page paged = all_pages(query, source_of(seen));
    EXPECT_EQ(periods_of(paged), periods_of(page));
    EXPECT_EQ(paged.not_watched, page.not_watched);
  }
}

}  // namespace
}  // namespace ocelli::search
