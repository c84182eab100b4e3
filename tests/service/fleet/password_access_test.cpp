#include "service/fleet/password_access.h"

#include <gmock/gmock.h>

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(PasswordAccess, GrantsOnlyWhatIsNamedAndLabelledAndLooksFirstForWhatACameraAwaits) {
  PasswordAccess access;
  const Instant now;
  access.want({"a-listed", "door", "tokens"}, {"a-listed", "unused"});
  EXPECT_THAT(access.readable(), ElementsAre("a-listed"));
  EXPECT_EQ(access.due(now).back(), "a-listed");
  for (const std::string& name : access.due(now)) access.found(name, name != "tokens", now);
  EXPECT_THAT(access.readable(), ElementsAre("a-listed", "door"));
  EXPECT_THAT(access.due(now + 1s), ElementsAre("tokens"));
  access.want({"tokens"}, {});
  EXPECT_THAT(access.readable(), IsEmpty());
}

TEST(PasswordAccess, ASecretThatLosesItsLabelIsRevokedOnceWorkersHaveReadItAgain) {
  PasswordAccess access;
  const Instant now;
  access.want({"door"}, {"door"});
  access.found("door", false, now);
  EXPECT_THAT(access.readable(), ElementsAre("door"));
  EXPECT_THAT(access.due(now + 65s), IsEmpty());
  EXPECT_THAT(access.due(now + 70s), ElementsAre("door"));
  access.found("door", false, now + 70s);
  EXPECT_THAT(access.readable(), IsEmpty());
}

}  // namespace
}  // namespace ocelli::fleet
