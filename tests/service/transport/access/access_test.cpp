#include "service/api/methods.h"
#include "service/transport/access/hosts.h"
#include "service/transport/access/users.h"
#include "tests/service/failure.h"

namespace ocelli::testing {
namespace {

const std::string token = "0123456789abcdef";

TEST(Methods, AreExactlyTheCallsOfTheProtoAndAViewerOnlyReads) {
  const auto* file = methods().front().descriptor->file();
  const auto reads = ::testing::ContainsRegex("^(Get|BatchGet|List|Find|Read|Stream|Watch)[A-Z]");
  std::size_t count = 0;
  for (int s = 0; s < file->service_count(); ++s) {
    for (int m = 0; m < file->service(s)->method_count(); ++m, ++count) {
      const auto* call = file->service(s)->method(m);
      const auto* method = find_method(call->name());
      ASSERT_NE(method, nullptr) << call->name() << " needs a row in service/api/methods.cpp";
      EXPECT_EQ(method->descriptor, call);
      EXPECT_EQ(method->request->GetDescriptor(), call->input_type()) << call->name();
      EXPECT_EQ(method->role == Role::viewer, ::testing::Value(call->name(), reads)) << call->name();
    }
  }
  EXPECT_EQ(methods().size(), count);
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
