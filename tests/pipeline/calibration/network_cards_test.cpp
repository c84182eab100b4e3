#include "pipeline/calibration/network_cards.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/support/temp_dir.h"

namespace ocelli {
namespace {

// A made-up sysfs.
class NetworkCards : public ::testing::Test {
 protected:
  NetworkCards() { add("lo", "unknown", ""); }

  void write(const std::string& path, const std::string& line) const {
    create_directories((root / path).parent_path());
    root.write(path, line + "\n");
  }

  void add(const std::string& name, const std::string& state, const std::string& speed) const {
    write(net + name + "/operstate", state);
    write(net + name + "/ifindex", "2");
    write(net + name + "/iflink", "2");
    if (!speed.empty()) write(net + name + "/speed", speed);
  }

  void add_card(const std::string& name, const std::string& state, const std::string& speed,
                const std::string& driver = "igb") const {
    add(name, state, speed);
    create_directories(root / "drivers" / driver);
    create_directories(root / net / name / "device");
    create_directory_symlink(root / "drivers" / driver, root / net / name / "device/driver");
  }

  // `relation` is a file of its own, such as `master`.
  void add_linked(const std::string& name, const std::string& relation) const {
    add(name, "up", "10000");
    write(net + name + "/iflink", "9");
    write(net + name + "/" + relation, "");
  }

  double speed() const { return speed_of_network_cards(root.path()); }

  const std::string net = "sys/class/net/";
  testing::TempDir root;
};

TEST_F(NetworkCards, ThoseThatAreUpCountOnceWhateverIsBuiltOnThem) {
  add_card("eno1", "up", "1000");
  add_card("eno2", "up", "10000");
  add_card("eno3", "down", "-1");
  add("bond0", "up", "11000");
  add("docker0", "up", "10000");
  add_linked("bond0.7", "lower_bond0");
  add_linked("veth1", "master");
  EXPECT_EQ(speed(), 11e9);
}

TEST_F(NetworkCards, OneThatDoesNotSayLeavesNoLimit) {
  add_card("eno1", "up", "100");
  add_card("wlan0", "up", "");
  EXPECT_EQ(speed(), 0);
}

TEST_F(NetworkCards, AContainerKnowsNoLimitEvenWithACardOfItsOwn) {
  add_linked("eth0", "mtu");
  EXPECT_EQ(speed(), 0);
  add_card("net1", "up", "1000");
  EXPECT_EQ(speed(), 0);
}

TEST_F(NetworkCards, TheSpeedOfAVirtualMachinesIsMadeUp) {
  add_card("eth0", "up", "1000", "e1000");
  write("proc/cpuinfo", "processor : 0\nflags : fpu sse2");
  EXPECT_EQ(speed(), 1e9);
  write("proc/cpuinfo", "processor : 0\nflags : fpu hypervisor sse2");
  EXPECT_EQ(speed(), 0);
  write("proc/cpuinfo", "Features : fp asimd");
  add_card("eth1", "up", "10000", "vmxnet3");
  EXPECT_EQ(speed(), 0);
}

TEST_F(NetworkCards, WithoutSysfsThereIsNoLimit) {
  EXPECT_EQ(speed_of_network_cards(root / "nothing"), 0);
}

}  // namespace
}  // namespace ocelli
