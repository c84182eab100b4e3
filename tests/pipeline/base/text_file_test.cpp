#include "pipeline/base/text_file.h"

#include <gmock/gmock.h>

#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct TextFileTest : ::testing::Test {
  std::string read(const std::string& bytes) const { return read_text_file(dir.write("a.txt", bytes), 16); }

  testing::TempDir dir;
};

TEST_F(TextFileTest, AByteOrderMarkNamesTheEncoding) {
  for (const std::string& bytes :
       {"T\xC3\xBCr"s, "\xEF\xBB\xBFT\xC3\xBCr"s, "\xFF\xFET\0\xFC\0r\0"s, "\xFE\xFF\0T\0\xFC\0r"s}) {
    EXPECT_EQ(read(bytes), "T\xC3\xBCr");
  }
}

TEST_F(TextFileTest, NothingIsGuessedOrRepaired) {
  EXPECT_EQ(read("T\xFCr \r\n"), "T\xFCr \r\n");
  EXPECT_THAT([&] { read("\xFF\xFET"); },
              ThrowsMessage<Error>(HasSubstr("starts as UTF-16 text, but is not")));
}

TEST_F(TextFileTest, NamesTheFileThatItCannotRead) {
  EXPECT_EQ(read(std::string(16, 'a')).size(), 16U);
  EXPECT_THAT([&] { read(std::string(17, 'a')); }, ThrowsMessage<Error>(HasSubstr("a.txt is longer than")));
  EXPECT_THAT([&] { read_text_file(dir / "gone", 16); },
              ThrowsMessage<Error>(HasSubstr("gone: No such file")));
}

}  // namespace
}  // namespace ocelli
