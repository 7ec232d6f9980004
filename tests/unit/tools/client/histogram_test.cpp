#include "tools/client/histogram.h"

#include <gtest/gtest.h>

namespace koine::client::histogram_test {
namespace {

using namespace std::chrono_literals;

TEST(Histogram, WithNothingRecordedAllIsZero) { EXPECT_EQ(Histogram().percentile(99), 0ns); }

TEST(Histogram, SmallDurationsAreExact) {
  Histogram histogram;
  for (int nanoseconds = 1; nanoseconds <= 200; ++nanoseconds) {
    histogram.record(Duration(nanoseconds));
  }
  EXPECT_EQ(histogram.count(), 200U);
  EXPECT_EQ(histogram.percentile(0), 1ns);
  EXPECT_EQ(histogram.percentile(50), 100ns);
  EXPECT_EQ(histogram.percentile(99), 198ns);
  EXPECT_EQ(histogram.percentile(100), 200ns);
}

TEST(Histogram, APercentileIsNeverLowAndAtMostOnePercentHigh) {
  for (Duration exact = 1ns; exact < 1000h; exact += (exact / 3) + 1ns) {
    Histogram histogram;
    histogram.record(exact);
    histogram.record(Duration::max());
    EXPECT_GE(histogram.percentile(50), exact);
    EXPECT_LE(histogram.percentile(50), exact + (exact / 100));
  }
}

TEST(Histogram, OneSlowMessageInAThousandShowsOnlyInTheFarTail) {
  Histogram histogram;
  for (int count = 0; count < 999; ++count) histogram.record(1ms);
  histogram.record(1s);
  EXPECT_LT(histogram.percentile(99), 2ms);
  EXPECT_EQ(histogram.percentile(99.99), 1s);
  EXPECT_EQ(histogram.max(), 1s);
}

TEST(Histogram, TheExtremesFit) {
  Histogram histogram;
  histogram.record(Duration::min());
  histogram.record(Duration::max());
  EXPECT_EQ(histogram.percentile(50), 0ns);
  EXPECT_EQ(histogram.percentile(100), Duration::max());
}

}  // namespace
}  // namespace koine::client::histogram_test
