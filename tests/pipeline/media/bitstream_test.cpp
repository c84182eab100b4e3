#include "pipeline/media/bitstream.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace ocelli {
namespace {

// A parameter set of this profile that goes on with `bits` after the level, as far as its reference frames,
// and then declares a picture of 32x32.
std::vector<std::uint8_t> parameter_set(std::uint8_t profile, std::string bits) {
  std::vector<std::uint8_t> bytes{0, 0, 1, 0x09, 0x10, 0, 0, 0, 1, 0x67, profile, 0, 31};
  bits += "0 010 010 1 1 0 0 1";
  std::erase(bits, ' ');
  bits.resize((bits.size() + 7) / 8 * 8, '0');
  for (std::size_t at = 0; at < bits.size(); at += 8) {
    bytes.push_back(static_cast<std::uint8_t>(std::stoi(bits.substr(at, 8), nullptr, 2)));
  }
  return bytes;
}

int reference_frames(Codec codec, std::span<const std::uint8_t> bytes) {
  return stream_info({.bytes = bytes, .format = std::make_shared<StreamFormat>(StreamFormat{codec})})
      .reference_frames;
}

TEST(ReferenceFramesTest, ReadsPastEveryKindOfPictureOrder) {
  EXPECT_EQ(reference_frames(Codec::h264, parameter_set(66, "1 1 011 010")), 1);
  EXPECT_EQ(reference_frames(Codec::h264, parameter_set(77, "1 1 1 011 00101")), 4);
  EXPECT_EQ(reference_frames(Codec::h264, parameter_set(77, "1 1 010 0 1 1 011 010 011 00100")), 3);
}

TEST(ReferenceFramesTest, ReadsPastScalingLists) {
  EXPECT_EQ(reference_frames(Codec::h264, parameter_set(100, "1 010 1 1 0 0 1 011 011")), 2);
  const std::string lists = "1 000010001 1 1111111111111111 000000";
  EXPECT_EQ(reference_frames(Codec::h264, parameter_set(100, "1 010 1 1 0 1" + lists + "1 011 011")), 2);
}

TEST(ReferenceFramesTest, WhatCannotBeReadIsUnknown) {
  const auto whole = parameter_set(100, "1 010 1 1 0 0 1 011 00101");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_EQ(reference_frames(Codec::h264, std::span(whole).first(size)), 0);
  }
  EXPECT_EQ(reference_frames(Codec::h265, whole), 0);
  EXPECT_EQ(reference_frames(Codec::h264, parameter_set(66, "1 1 011 00000111111")), 0);
}

}  // namespace
}  // namespace ocelli
