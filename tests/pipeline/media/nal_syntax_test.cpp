// Streams that no encoder at hand writes, spelt out bit by bit.
#include <gmock/gmock.h>

#include <bitset>

#include "pipeline/media/bitstream.h"
#include "pipeline/media/nal/access_unit_assembler.h"
#include "tests/synthetic/spelt_streams.h"

namespace ocelli::nal {
namespace {

using Unit = std::vector<std::uint8_t>;

// An SPS of this profile that goes on with `bits` after the level, as far as its reference frames, and then
// declares a picture of 32x32.
Unit h264_sps(std::uint8_t profile, const std::string& bits, const std::string& vui = "0") {
  return unit_of({0x67, profile, 0, 31}, bits + "0 010 010 1 1 0" + vui);
}

std::optional<StreamFormat> format_of(Bytes sps) {
  ParameterSets sets(h264_syntax());
  sets.add(sps);
  return sets.sps(0) ? std::optional(sets.sps(0)->format) : std::nullopt;
}

TEST(SpsTest, ReadsPastEveryKindOfPictureOrder) {
  EXPECT_EQ(format_of(h264_sps(66, "1 1 011 010")).value().reference_frames, 1);
  EXPECT_EQ(format_of(h264_sps(77, "1 1 1 011 00101")).value().reference_frames, 4);
  EXPECT_EQ(format_of(h264_sps(77, "1 1 010 0 1 1 011 010 011 00100")).value().reference_frames, 3);
}

TEST(SpsTest, ReadsPastScalingLists) {
  const std::string lists = "1 000010001 1 1111111111111111 000000";
  EXPECT_EQ(format_of(h264_sps(100, "1 010 1 1 0 1" + lists + "1 011 011")).value().reference_frames, 2);
}

TEST(SpsTest, SaysChromaAndDepth) {
  const StreamFormat format = format_of(h264_sps(122, "1 011 011 011 0 0 1 011 011")).value();
  EXPECT_EQ(format.chroma, Chroma::yuv422);
  EXPECT_EQ(format.bit_depth, 10);
  EXPECT_EQ(format.size, (Size{32, 32}));
}

TEST(SpsTest, WithoutAHintBFramesArePresumedWhereTheyArePossible) {
  const auto allows = [](const Unit& sps) { return format_of(sps).value().allows_b_frames; };
  EXPECT_TRUE(allows(h264_sps(77, "1 1 1 011 011")));
  EXPECT_FALSE(allows(h264_sps(66, "1 1 1 011 011")));  // Baseline
  EXPECT_FALSE(allows(h264_sps(77, "1 1 1 011 010")));  // one reference frame
  EXPECT_FALSE(allows(h264_sps(77, "1 1 011 011")));    // shown in the order of decoding
  EXPECT_EQ(format_of(h264_sps(77, "1 1 1 011 011")).value().reorder_frames, std::nullopt);
  EXPECT_EQ(format_of(h264_sps(77, "1 1 1 011 011", "1 00000 000 1 1 1111 010 011")).value().reorder_frames,
            1);
}

TEST(SpsTest, SaysWhetherItIsCroppedOnlyBelow) {
  const auto only_below = [](const std::string& left_right_top_bottom) {
    const Unit sps = unit_of({0x67, 66, 0, 31}, "1 1 011 010 0 010 010 1 1 1" + left_right_top_bottom + "0");
    return cropped_only_below(
        {.bytes = sps, .format = std::make_shared<StreamFormat>(format_of(sps).value())});
  };
  EXPECT_TRUE(only_below("1 1 1 00101"));
  EXPECT_FALSE(only_below("1 1 010 1"));
  EXPECT_FALSE(only_below("1 010 1 1"));
}

TEST(SpsTest, WhatCannotBeReadIsRefused) {
  const Unit whole = h264_sps(100, "1 010 1 1 0 0 1 011 00101");
  for (std::size_t size = 1; size < whole.size() - 1; ++size)
    EXPECT_FALSE(format_of(Bytes(whole).first(size)));
  EXPECT_FALSE(format_of(h264_sps(66, "1 1 011 00000111111")));
}

TEST(SpsTest, ABrokenVuiLosesOnlyItsBrokenPart) {
  const std::string timing =
      "1 0000 1" + std::bitset<32>(1).to_string() + std::bitset<32>(50).to_string() + "1";
  for (const char* broken : {"", "1 0000001", "000 1 1 1", "000 1 1 1 1 0000001111111 1 1 1"}) {
    const Unit sent = h264_sps(77, "1 1 011 010", timing + broken);
    ParameterSets sets(h264_syntax());
    const Bytes mended = sets.add(sent).unit;
    ASSERT_FALSE(mended.empty()) << broken;
    EXPECT_TRUE(h264_syntax().read_sps(mended).sps) << broken;
    EXPECT_EQ(sets.sps(0)->format.declared_fps, 25) << broken;
    EXPECT_FALSE(sets.add(sent).changed);
  }
}

struct SpeltStreamTest : ::testing::Test {
  std::vector<AccessUnit> assemble(const Syntax& syntax, const std::vector<Unit>& stream) {
    std::vector<AccessUnit> units;
    AccessUnitAssembler assembler(syntax, [&](AccessUnit unit, bool after_gap) {
      EXPECT_FALSE(after_gap);
      units.push_back(std::move(unit));
    });
    for (const Unit& unit : stream) {
      assembler.add(unit, {});
      assembler.mark();
    }
    assembler.flush();
    return units;
  }

  const Unit interlaced_sps = unit_of({0x67, 77, 0, 31}, "1 1 011 011 0 010 010 0 0 1 0 0");
  const Unit pps = unit_of({0x68}, "1 1 00 1 1 1 000 1 1 1 000");
};

// Slices give their address, type, PPS, frame number, and whether they are a field, and the bottom one.
TEST_F(SpeltStreamTest, TwoFieldsAreOneAccessUnit) {
  const auto units =
      assemble(h264_syntax(), {interlaced_sps, pps,  //
                               unit_of({0x65}, "1 011 1 0000 10 1"), unit_of({0x61}, "1 1 1 0000 11"),
                               unit_of({0x61}, "1 1 1 0001 10"), unit_of({0x61}, "1 1 1 0001 11"),
                               unit_of({0x01}, "1 010 1 0010 10"), unit_of({0x01}, "1 010 1 0010 11"),
                               unit_of({0x61}, "1 1 1 0010 10"),  // its partner never comes
                               unit_of({0x61}, "1 1 1 0011 0"),   // a whole frame
                               unit_of({0x61}, "1 011 1 0100 10"), unit_of({0x61}, "1 1 1 0100 11")});
  ASSERT_EQ(units.size(), 6U);
  EXPECT_TRUE(units[0].keyframe);
  EXPECT_TRUE(units[0].format->interlaced);
  Bytes second_field = units[0].bytes.last(units[0].second_field_bytes);
  EXPECT_EQ(take_unit(second_field).front(), 0x61);
  EXPECT_FALSE(units[1].keyframe || units[1].disposable || units[1].b_frame);
  EXPECT_TRUE(units[2].disposable && units[2].b_frame);
  EXPECT_EQ(units[1].bytes.size(), 2 * units[3].bytes.size());
}

TEST_F(SpeltStreamTest, APictureThatBringsANewPpsIsNotDisposable) {
  const Unit unreferenced = unit_of({0x01}, "1 1 1 0001 0");
  const auto units = assemble(h264_syntax(), {interlaced_sps, pps, unit_of({0x65}, "1 011 1 0000 0 1"),  //
                                              pps, unreferenced,                                         //
                                              unit_of({0x68}, "1 1 00 1 1 1 000 010 1 1 000"), unreferenced});
  ASSERT_EQ(units.size(), 3U);
  EXPECT_TRUE(units[1].disposable);
  EXPECT_FALSE(units[2].disposable);
}

TEST_F(SpeltStreamTest, AnH265PictureIsDisposableOnlyInTheHighestTemporalLayer) {
  const std::string profile =
      "00000001 01100000" + std::string(24, '0') + "1001" + std::string(44, '0') + "01011010";
  const Unit sps = unit_of({0x42, 1}, "0000 001 1" + profile + std::string(16, '0') +
                                          "1 010 0000001000001 0000001000001 0 1 1 1 0 011 010 1"
                                          "1 00100 1 00100 1 1 0 0 0 0 1 0 0 0 0 0");
  const auto units = assemble(h265_syntax(), {sps, unit_of({0x44, 1}, "1 1 0 0 000"),  //
                                              unit_of({0x26, 1}, "1 0 1 011"),         // IDR
                                              unit_of({0x00, 1}, "1 1 010 0010"),      // TRAIL_N in layer 0
                                              unit_of({0x00, 2}, "1 1 1 0001"),        // TRAIL_N in layer 1
                                              unit_of({0x02, 2}, "1 1 1 0011")});      // TRAIL_R in layer 1
  ASSERT_EQ(units.size(), 4U);
  EXPECT_EQ(units[0].format->size, (Size{64, 64}));
  EXPECT_EQ(units[0].format->reference_frames, 2);
  EXPECT_EQ(units[0].format->reorder_frames, 1);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(units[i].disposable, i == 2) << i;
}

}  // namespace
}  // namespace ocelli::nal
