#include "tools/bench/confirm_window.h"

#include <gtest/gtest.h>

namespace koine::bench::confirm_window_test {
namespace {

using namespace std::chrono_literals;

class FullConfirmWindow : public testing::Test {
 protected:
  FullConfirmWindow() {
    while (window.room() != 0) window.add(Instant());
  }

  bool confirm(std::uint64_t tag) {
    return bool{window.confirm(tag, false, Instant(5ms), latency)};
  }
  bool confirm_up_to(std::uint64_t tag) {
    return bool{window.confirm(tag, true, Instant(5ms), latency)};
  }

  ConfirmWindow window{3};
  client::Histogram latency;
};

TEST_F(FullConfirmWindow, EachConfirmMakesRoomAtOnce) {
  for (std::uint64_t tag = 1; tag <= 10; ++tag) {
    ASSERT_TRUE(confirm(tag));
    ASSERT_EQ(window.room(), 1U);
    window.add(Instant());
  }
  EXPECT_EQ(latency.max(), 5ms);
}

TEST_F(FullConfirmWindow, AConfirmOutOfOrderIsCountedOnce) {
  EXPECT_TRUE(confirm(2));
  EXPECT_EQ(window.room(), 0U);
  EXPECT_TRUE(confirm_up_to(3));
  EXPECT_TRUE(window.empty());
  EXPECT_EQ(latency.count(), 3U);
}

TEST_F(FullConfirmWindow, TagZeroConfirmsAll) {
  EXPECT_TRUE(confirm_up_to(0));
  EXPECT_TRUE(window.empty());
}

TEST_F(FullConfirmWindow, AnUnknownOrRepeatedTagIsAnError) {
  EXPECT_FALSE(confirm(4));
  EXPECT_TRUE(confirm(1));
  EXPECT_FALSE(confirm(1));
  EXPECT_TRUE(confirm(3));
  EXPECT_FALSE(confirm(3));
}

}  // namespace
}  // namespace koine::bench::confirm_window_test
