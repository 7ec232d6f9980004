#include "base/text.h"

#include <gtest/gtest.h>

namespace koine::text_test {
namespace {

TEST(Text, AnIntegerIsTheWholeTextAndFits) {
  EXPECT_EQ(parse_integer<int>("-12"), -12);
  for (const char* text : {"", "1x", " 1", "+1", "-1", "256"}) {
    EXPECT_EQ(parse_integer<std::uint8_t>(text), std::nullopt) << text;
  }
}

TEST(Text, ControlCharactersCannotStartANewLogLine) {
  EXPECT_EQ(printable("a\nb\x7f é"), "a\\x0ab\\x7f é");
}

TEST(Text, NothingThatATerminalObeysIsPrintable) {
  EXPECT_EQ(printable("\x1b[2J\r\n"), R"(\x1b[2J\x0d\x0a)");
  EXPECT_EQ(printable("\xc2\x85\xc2\x9b"), R"(\xc2\x85\xc2\x9b)");
  EXPECT_EQ(printable("\xe2\x80\xa8\xe2\x80\xa9"), R"(\xe2\x80\xa8\xe2\x80\xa9)");
  EXPECT_EQ(printable("\xe2\x80\xae!\xe2\x80\xac"), R"(\xe2\x80\xae!\xe2\x80\xac)");
  EXPECT_EQ(printable("\xe2\x81\xa7!\xe2\x81\xa9"), R"(\xe2\x81\xa7!\xe2\x81\xa9)");
}

TEST(Text, BytesThatAreNotUtf8AreEscapedAndTheirNeighboursKept) {
  EXPECT_EQ(printable("\xff!\xe6\x97"), R"(\xff!\xe6\x97)");
  EXPECT_EQ(printable("\xe6é"), R"(\xe6é)");
  EXPECT_EQ(printable("\xc0\x8a\xed\xa0\x80"), R"(\xc0\x8a\xed\xa0\x80)");
}

TEST(Text, EveryScriptIsPrintable) {
  constexpr std::string_view text = "café\u00a0日本 \u05d0\u05d1 \U0001f469\u200d\U0001f4bb";
  EXPECT_EQ(printable(text), text);
}

TEST(Text, ShorteningKeepsCharactersWhole) {
  EXPECT_EQ(shortened("aéb", 2), "a");
  EXPECT_EQ(shortened("aéb", 3), "aé");
  EXPECT_EQ(shortened("aéb", 4), "aéb");
}

}  // namespace
}  // namespace koine::text_test
