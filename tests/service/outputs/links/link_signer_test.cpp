#include "service/outputs/links/link_signer.h"

#include <array>

#include "tests/service/failure.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;

constexpr std::array both = {v1::Evidence::PICTURE, v1::Evidence::CLIP};
constexpr std::string_view site = "https://video.example/site";

struct LinkSignerTest : ::testing::Test {
  v1::Event linked() {
    v1::Event event;
    signer.add_links(event, "00000000002a_5f5e100", both, UtcTime(1000s));
    return event;
  }

  static ShownLink shown(const std::string& url) {
    const auto query = url.find('?');
    return ShownLink::parse(url.substr(site.size(), query - site.size()), url.substr(query + 1));
  }

  void expect_refused(const ShownLink& link) {
    EXPECT_THAT([&] { signer.verify(link); }, fails_with(ErrorCode::permission_denied, "not valid"));
  }

  TempDir folder;
  LinkSigner signer{{PublicUrl::parse(std::string(site) + "/"), folder / "key", 60s}};
};

TEST_F(LinkSignerTest, ALinkIsGoodForOneFileOfOneEventUntilOneTime) {
  const v1::Event event = linked();
  EXPECT_EQ(event.links_expire_time().seconds(), 1060);
  const ShownLink link = shown(event.picture_url() + "&added_by=an_app");
  signer.verify(link);
  signer.verify(shown(event.clip_url()));
  EXPECT_EQ(link.event_time(), UtcTime(100s));
  for (const auto& change : std::vector<std::function<void(ShownLink&)>>{
           [](ShownLink& each) { each.kind = v1::Evidence::CLIP; }, [](ShownLink& each) { ++each.expires_s; },
           [](ShownLink& each) { each.event = "00000000002b_5f5e100"; },
           [](ShownLink& each) { each.event = "00000000002a_5f5e101"; },
           [](ShownLink& each) { each.claimed_signature.pop_back(); }}) {
    ShownLink changed = link;
    change(changed);
    expect_refused(changed);
  }
}

TEST_F(LinkSignerTest, ANewKeyRevokesEveryLinkAndIsPrivate) {
  using std::filesystem::perms;
  const ShownLink before = shown(linked().picture_url());
  remove(folder / "key");
  expect_refused(before);
  signer.verify(shown(linked().picture_url()));
  EXPECT_EQ(status(folder / "key").permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(LinkSignerTest, WithoutAKeyAnEventGoesOutWithNoLinkAndNoneIsTaken) {
  const ShownLink before = shown(linked().picture_url());
  folder.write("key", "short\n");
  EXPECT_EQ(linked().ByteSizeLong(), 0U);
  EXPECT_THAT([&] { signer.verify(before); }, fails_with(ErrorCode::unavailable, "cannot read its key"));
}

}  // namespace
}  // namespace ocelli::testing
