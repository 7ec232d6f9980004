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

TEST(Text, ShorteningKeepsCharactersWhole) {
  EXPECT_EQ(shortened("aéb", 2), "a");
  EXPECT_EQ(shortened("aéb", 3), "aé");
  EXPECT_EQ(shortened("aéb", 4), "aéb");
}

}  // namespace
}  // namespace koine::text_test
