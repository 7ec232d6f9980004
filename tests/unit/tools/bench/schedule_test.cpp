#include "tools/bench/schedule.h"

#include <gtest/gtest.h>

namespace koine::bench::schedule_test {
namespace {

using namespace std::chrono_literals;

constexpr Instant start(100s);

TEST(BenchSchedule, APacedScheduleDoesNotSlipWhenThePublisherIsLate) {
  Schedule schedule({.rate = 1000}, 0, start);
  schedule.advance();
  schedule.advance();
  EXPECT_EQ(schedule.next_due(start + 5s), start + 2ms);
}

TEST(BenchSchedule, PacedPublishersTakeTurns) {
  Schedule second({.rate = 1000, .publishers = 4}, 1, start);
  EXPECT_EQ(second.next_due(start), start + 1ms);
  second.advance();
  EXPECT_EQ(second.next_due(start), start + 5ms);
}

TEST(BenchSchedule, ACountIsSharedOutInFullHoweverLongItTakes) {
  int sent = 0;
  for (std::uint32_t publisher = 0; publisher < 3; ++publisher) {
    Schedule schedule({.count = 11, .publishers = 3}, publisher, start);
    for (; !schedule.is_over(start + 1h); schedule.advance()) ++sent;
  }
  EXPECT_EQ(sent, 11);
}

TEST(BenchSchedule, WithoutACountTheTimeEndsIt) {
  const Schedule schedule({.seconds = 2}, 0, start);
  EXPECT_FALSE(schedule.is_over(start + 1999ms));
  EXPECT_TRUE(schedule.is_over(start + 2s));
}

}  // namespace
}  // namespace koine::bench::schedule_test
