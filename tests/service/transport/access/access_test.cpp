#include <google/protobuf/descriptor.pb.h>

#include "service/transport/access/admin_token.h"
#include "service/transport/access/authorized_call.h"
#include "service/transport/access/hosts.h"
#include "service/transport/access/users.h"
#include "tests/service/failure.h"
#include "tests/service/parse_message.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

const std::string token = "0123456789abcdef";

TEST(Methods, EachStatesARoleAndAViewerOnlyReads) {
  const auto reads =
      ::testing::ContainsRegex("^(Get|BatchGet|Export|List|Find|Read|Search|Stream|Watch)[A-Z]");
  ASSERT_FALSE(methods().empty());
  for (const Method* method : methods()) {
    const Role expected = ::testing::Value(method->name(), reads) ? Role::viewer : Role::admin;
    EXPECT_EQ(required_role(*method), expected) << method->name() << " needs `option (role)`";
  }
}

TEST(Methods, EachHasANameAndATypeOfRequestToItself) {
  for (const Method* method : methods()) {
    EXPECT_EQ(find_method(method->name()), method) << method->full_name();
    EXPECT_EQ(&method_of(*new_message(method->input_type())), method) << method->full_name();
  }
}

TEST(Methods, OneThatGoesToACamerasWorkerNamesTheCameraAndIsNoStream) {
  for (const Method* method : methods()) {
    if (!goes_to_camera_worker(*method)) continue;
    EXPECT_NE(method->input_type()->FindFieldByName("name"), nullptr) << method->name();
    EXPECT_FALSE(method->server_streaming()) << method->name();
  }
}

TEST(AuthorizedCall, IsRefusedEvenToAnAdminIfItStatesNoRole) {
  const google::protobuf::FileDescriptorProto file = Text{R"(
      name: 'forgetful.proto'
      message_type { name: 'Nothing' }
      service { name: 'Forgetful' method { name: 'GetNothing' input_type: 'Nothing' output_type: 'Nothing' } })"};
  google::protobuf::DescriptorPool pool;
  const Method& unstated = *pool.BuildFile(file)->service(0)->method(0);
  const Access everyone_is_admin({.open = true});
  EXPECT_NO_THROW(AuthorizedCall(everyone_is_admin, *find_method("DeleteCamera"), {}));
  EXPECT_THAT([&] { const AuthorizedCall call(everyone_is_admin, unstated, {}); },
              fails_with(ErrorCode::permission_denied, "GetNothing states no role"));
}

TEST(Users, AreKnownByAWholeTokenOrByACertificateButNotByTheOther) {
  const Users users("a admin " + token + "\na viewer " + token + "2\n\t\"b c\"\tVIEWER\r\n", "users");
  EXPECT_EQ(users.with_token(token)->role, Role::admin);
  EXPECT_EQ(users.with_token(token + "2")->role, Role::viewer);
  EXPECT_EQ(users.with_certificate("b c")->role, Role::viewer);
  for (const auto& wrong : {token.substr(1), token + '\0', std::string(), std::string("b c")}) {
    EXPECT_FALSE(users.with_token(wrong));
  }
  for (const char* wrong : {"a", "b", "B C", ""}) EXPECT_FALSE(users.with_certificate(wrong));
}

TEST(Users, LabelsOfOneKeyAreAlternativesAndEveryKeyMustMatch) {
  const Users users(
      "a viewer " + token + R"( label:site=north "LABEL:site=south west" label:team=a=b)" +
          "\nb viewer label:site=north\nb viewer label:site=south\nc viewer label:site\nd viewer label:a=b " +
          token + "2",
      "users");
  const auto admits = [](const std::optional<Caller>& caller, const std::string& site, const char* team) {
    v1::Camera camera;
    (*camera.mutable_labels())["site"] = site;
    if (team != nullptr) (*camera.mutable_labels())["team"] = team;
    return caller && caller->scope.admits(camera);
  };
  const auto caller = users.with_token(token);
  EXPECT_TRUE(admits(caller, "north", "a=b") && admits(caller, "south west", "a=b"));
  EXPECT_FALSE(admits(caller, "south", "a=b") || admits(caller, "north", "a") ||
               admits(caller, "north", nullptr));
  // A mistake never leaves anyone with more than one of their lines gives.
  EXPECT_FALSE(admits(users.with_certificate("b"), "north", "") ||
               admits(users.with_certificate("b"), "south", ""));
  EXPECT_FALSE(users.with_certificate("c") || users.with_certificate("d") || users.with_token(token + "2"));
  EXPECT_EQ(users.mistakes().size(), 3);
}

TEST(Pass, AdmitsAViewerForAWhileWithItsTabAndItsToken) {
  const std::string tab(32, 'a');
  const UtcTime end{std::chrono::hours(1)};
  const auto before = end - std::chrono::seconds(1);
  const auto cookie = pass_cookie(digest_of(token), tab, end);
  const auto pass = find_pass("other=1; " + pass_name(tab) + "=" + cookie + "; more=2", tab, before);
  ASSERT_TRUE(pass);
  const Users users("b viewer " + token + "2\na admin " + token, "users");
  const auto caller = users.with_pass(*pass);
  ASSERT_TRUE(caller);
  EXPECT_EQ(caller->name, "a");
  EXPECT_EQ(caller->role, Role::viewer);

  EXPECT_FALSE(users.with_pass({tab, cookie, end}));
  EXPECT_FALSE(users.with_pass({std::string(32, 'b'), cookie, before}));
  EXPECT_FALSE(users.with_pass({tab, "9" + cookie, before}));
  EXPECT_FALSE(users.with_pass({tab, cookie.substr(0, cookie.size() - 1), before}));
  EXPECT_FALSE(users.with_token(cookie));
  EXPECT_FALSE(Users("a admin " + token + "3", "users").with_pass(*pass));
}

TEST(Pass, StandsInForTheAdminsTokenWhereThereIsNoUsersFile) {
  const TempDir folder;
  const Access access({.admin_token = folder / "admin.token"});
  const std::string tab(32, 'a');
  const Credentials admin{"Bearer " + open_admin_token(folder / "admin.token")};
  const auto cookie = access.issue_pass(admin, tab, {});
  EXPECT_EQ(access.identify({.pass = Pass{tab, cookie}}).role, Role::viewer);
  const Credentials late{.pass = Pass{tab, cookie, UtcTime(pass_lifetime)}};
  EXPECT_THAT([&] { access.identify(late); }, fails_with(ErrorCode::unauthenticated));
}

TEST(Users, AMistakeIsNamedByItsLineWithoutItsText) {
  for (const auto& line :
       {token, "a " + token + " admin", "a admin " + token + " b", "\"a admin " + token,
        "a admin " + token + "%", "b viewer " + token + "1", std::string("a admin short")}) {
    const Users users("a admin " + token + "1\n" + line + "\nc admin " + token + "3", "users");
    ASSERT_EQ(users.mistakes().size(), 1U) << line;
    EXPECT_THAT(users.mistakes()[0], ::testing::StartsWith("users, line 2: "));
    EXPECT_THAT(users.mistakes()[0], ::testing::Not(::testing::HasSubstr(token)));
    EXPECT_EQ(users.size(), 2U);
  }
}

TEST(Hosts, AreReadFromAHeaderOrNotAtAll) {
  EXPECT_EQ(host_of("Cameras.Example.:8470"), "cameras.example");
  EXPECT_EQ(host_of("[::1]:80"), "::1");
  EXPECT_EQ(host_of("[::1]"), "::1");
  for (const char* bad :
       {"", ":80", "[localhost]", "a@localhost", "localhost:80@a", "localhost/a", "a b", "::1"}) {
    EXPECT_EQ(host_of(bad), "") << bad;
  }
}

}  // namespace
}  // namespace ocelli::testing
