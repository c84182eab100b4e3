#include "pipeline/media/codec_traits.h"

#include <gmock/gmock.h>

#include "pipeline/media/plugins.h"

namespace ocelli {
namespace {

TEST(CodecTraitsTest, EveryCodecIsFoundByEachOfItsNames) {
  for (const Codec codec : known_codecs) {
    const CodecTraits* row = traits_of(codec);
    ASSERT_NE(row, nullptr) << to_string(codec);
    EXPECT_EQ(traits_of_media_type(row->media_type), row);
    EXPECT_EQ(codec_named(to_string(codec)), codec);
    for (const std::string_view alias : row->aliases) EXPECT_EQ(codec_named(alias), codec);
  }
}

TEST(CodecTraitsTest, AnyOtherCodecHasNoRow) {
  EXPECT_EQ(traits_of(Codec::other), nullptr);
  EXPECT_EQ(traits_of_media_type("video/x-raw"), nullptr);
  EXPECT_EQ(codec_named("other"), std::nullopt);
}

TEST(CodecTraitsTest, MessagesListEveryCodec) {
  EXPECT_THAT(codec_titles("or"), ::testing::MatchesRegex("H\\.264, H\\.265(, [^ ,]+)* or [^ ,]+"));
  for (const CodecTraits& row : codec_table()) {
    EXPECT_THAT(codec_titles("and"), ::testing::HasSubstr(std::string(row.title)));
    EXPECT_THAT(codec_choices(), ::testing::HasSubstr(std::string(to_string(row.codec))));
  }
}

TEST(CodecTraitsTest, EveryElementThatARowNamesExists) {
  for (const MissingPlugin& missing : missing_plugins()) ADD_FAILURE() << missing.element;
}

}  // namespace
}  // namespace ocelli
