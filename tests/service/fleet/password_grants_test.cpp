#include "service/fleet/password_grants.h"

#include <gmock/gmock.h>

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(PasswordGrants, GrantsOnlyWhatIsNamedAndLabelledAndLooksFirstForWhatACameraAwaits) {
  PasswordGrants grants;
  const Instant now;
  grants.want({"a-listed", "door", "tokens"}, {"a-listed", "unused"});
  EXPECT_THAT(grants.granted(), ElementsAre("a-listed"));
  EXPECT_EQ(grants.due(now).back(), "a-listed");
  for (const std::string& name : grants.due(now)) grants.found(name, name != "tokens", now);
  EXPECT_THAT(grants.granted(), ElementsAre("a-listed", "door"));
  EXPECT_THAT(grants.due(now + 1s), ElementsAre("tokens"));
  grants.want({"tokens"}, {});
  EXPECT_THAT(grants.granted(), IsEmpty());
}

TEST(PasswordGrants, ASecretThatLosesItsLabelIsRevokedOnceWorkersHaveReadItAgain) {
  PasswordGrants grants;
  const Instant now;
  grants.want({"door"}, {"door"});
  grants.found("door", false, now);
  EXPECT_THAT(grants.granted(), ElementsAre("door"));
  EXPECT_THAT(grants.due(now + 65s), IsEmpty());
  EXPECT_THAT(grants.due(now + 70s), ElementsAre("door"));
  grants.found("door", false, now + 70s);
  EXPECT_THAT(grants.granted(), IsEmpty());
}

}  // namespace
}  // namespace ocelli::fleet
