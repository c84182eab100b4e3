#include "service/transport/http/own_url.h"

#include <gtest/gtest.h>

#include "service/outputs/links/link_options.h"
#include "service/transport/access/access_options.h"

namespace ocelli::testing {
namespace {

TEST(OwnUrl, IsTheAddressUnlessThatIsEveryAddress) {
  EXPECT_EQ(own_url({"::1", 80}, {.hosts = {"::1", "video.example"}}, nullptr), "http://[::1]:80");
  EXPECT_EQ(own_url({"0.0.0.0", 80}, {.hosts = {"0.0.0.0", "video.example"}}, nullptr),
            "http://video.example:80");
  // Which address depends on the machine, but this refuses a wildcard.
  for (const std::string every : {"0.0.0.0", "::"})
    EXPECT_NO_THROW(PublicUrl::parse(own_url({every, 80}, {.hosts = {every}}, nullptr)));
}

}  // namespace
}  // namespace ocelli::testing
