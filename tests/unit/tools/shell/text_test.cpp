#include "tools/shell/text.h"

#include <gtest/gtest.h>

#include "tools/shell/dump_file.h"

namespace koine::shell::text_test {
namespace {

TEST(ShellText, AnExcerptKeepsCharactersWholeAndStillShowsBinary) {
  EXPECT_EQ(excerpt("1234567\u00e9", 8), "1234567");
  EXPECT_EQ(excerpt(std::string(40, '\x80'), 32).size(), 32U);
}

TEST(ShellText, EachTypeOfPropertyIsShownAsBmqtoolShowsIt) {
  Buffer area;
  bmq::write_properties(area,
                        {{"b", {true}},
                         {"h", {std::int16_t{-2}}},
                         {"i", {std::int32_t{1}}},
                         {"l", {std::int64_t{3}}},
                         {"s", {std::string("a")}},
                         {"y", {Binary{"\x01\xff"}}}},
                        bmq::PropertyStyle::New);
  const auto properties = bmq::Properties::parse(area.view(), bmq::PropertyStyle::New);
  EXPECT_EQ(describe_content("alice", properties.value(), 3),
            "'ali', with properties: [ b (BOOL) = true h (SHORT) = -2 i (INT32) = 1 l (INT64) = 3 "
            "s (STRING) = \"a\" y (BINARY) = \"01FF\" ]");
}

TEST(ShellDump, OnlyTheHexDigitsCount) {
  const Result<DumpedMessage> message =
      parse_dump("Application Data:\r\n\r\n     0:   41423A7C 00     |AB:|.|\r\n");
  ASSERT_TRUE(message);
  EXPECT_EQ(message->payload, ByteView("AB:|\0", 5));
}

TEST(ShellDump, WhatIsNotADumpIsRefused) {
  EXPECT_FALSE(parse_dump("hello"));
  EXPECT_EQ(parse_dump("Application Data:\n0: 4").error().message,
            "line 2 is not a row of a hex dump");
  EXPECT_EQ(
      parse_dump("Message Properties hexdump:\n0: 1B\nMessage Payload:\n0: 41").error().message,
      "its properties are damaged");
}

}  // namespace
}  // namespace koine::shell::text_test
