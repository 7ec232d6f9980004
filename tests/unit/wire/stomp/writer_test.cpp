#include "wire/stomp/writer.h"

#include <gtest/gtest.h>

#include <string>

namespace koine::stomp::writer_test {
namespace {

using namespace std::string_literals;

/// The line that a header becomes. Empty if it is left out.
std::string line_of(Version version, std::string_view name, std::string_view value) {
  Buffer out;
  FrameWriter frame(out, version, "MESSAGE");
  out.clear();
  const bool was_added = frame.add(name, value);
  EXPECT_EQ(was_added, !out.empty());
  return std::string(out.view());
}

TEST(StompWriter, EndsAFrameAtItsNul) {
  Buffer out;
  FrameWriter(out, Version::V12, "RECEIPT").finish();
  FrameWriter(out, Version::V12, "MESSAGE").finish_sized("a\0b"s);
  EXPECT_EQ(out.view(), "RECEIPT\n\n\0MESSAGE\ncontent-length:3\n\na\0b\0"s);
}

TEST(StompWriter, UsesTheEscapesOfEachVersion) {
  EXPECT_EQ(line_of(Version::V10, "a\\", "b:\\"), "a\\:b:\\\n");
  EXPECT_EQ(line_of(Version::V11, "a:", "\n\r\\"), "a\\c:\\n\r\\\\\n");
  EXPECT_EQ(line_of(Version::V12, "a:", "\n\r\\"), "a\\c:\\n\\r\\\\\n");
}

TEST(StompWriter, LeavesOutWhatWouldBreakALineOn10) {
  EXPECT_EQ(line_of(Version::V10, "a", "b\nack:1"), "");
  EXPECT_EQ(line_of(Version::V10, "a", "b\rack:1"), "");
  EXPECT_EQ(line_of(Version::V10, "a\nack", "1"), "");
  EXPECT_EQ(line_of(Version::V10, "ack:1", ""), "");
}

TEST(StompWriter, LeavesOutWhatNoVersionCanCarry) {
  EXPECT_EQ(line_of(Version::V12, "a", "b\0"s), "");
  EXPECT_EQ(line_of(Version::V12, "a\0"s, "b"), "");
  EXPECT_EQ(line_of(Version::V12, "", "b"), "");
}

}  // namespace
}  // namespace koine::stomp::writer_test
