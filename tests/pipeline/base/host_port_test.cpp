#include "pipeline/base/host_port.h"

#include <gtest/gtest.h>

#include <tuple>

namespace ocelli {
namespace {

TEST(HostPortTest, ReadsNamesAndAddressesWithOrWithoutAPort) {
  using Case = std::tuple<const char*, const char*, std::optional<int>>;
  for (const auto& [text, host, port] :
       {Case{"Cam_1.example", "Cam_1.example", {}}, Case{"192.0.2.1:0", "192.0.2.1", 0},
        Case{"cam:65535", "cam", 65535}, Case{"[::1]", "::1", {}}, Case{"[::1]:554", "::1", 554},
        Case{"[fe80::1%br-lan]:80", "fe80::1%br-lan", 80}, Case{"[fe80::1%25eth0]", "fe80::1%25eth0", {}}}) {
    const auto read = split_host_port(text);
    ASSERT_TRUE(read) << text;
    EXPECT_EQ(read->host, host);
    EXPECT_EQ(read->port, port);
  }
}

TEST(HostPortTest, RefusesAllElse) {
  for (const char* text :
       {"",         ":80",        "cam:",     "cam:65536", "cam:-1", "cam:rtsp",   "cam:1:2",
        "::1",      "[::1",       "[]",       "[::1]80",   "[::1]]", "[::1]x]:80", "[fe80::1%a]b]",
        "[cam]:80", "[[::1]]:80", "user@cam", "cam/a",     "c%61m",  "a b"}) {
    EXPECT_FALSE(split_host_port(text)) << text;
  }
  EXPECT_FALSE(split_host_port(std::string("cam") + '\0' + "x"));
}

}  // namespace
}  // namespace ocelli
