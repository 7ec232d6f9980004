#include "core/log_window.h"

#include <gtest/gtest.h>

namespace koine::test::log_window_test {
namespace {

constexpr std::size_t size_max = 6400;
constexpr std::size_t cache_size = 50'000;

/// Loads enough for one verdict, of which readers take only a part.
void turn_over(LogWindow& window, std::size_t percent_used) {
  window.count_used(2 * cache_size * percent_used / 100);
  window.count_loaded(2 * cache_size);
}

TEST(LogWindow, StaysWholeWhileMostOfWhatIsLoadedIsUsed) {
  LogWindow window(size_max, cache_size);

  turn_over(window, 80);
  window.count_loaded(cache_size);

  EXPECT_EQ(window.size(), size_max);
}

TEST(LogWindow, ShrinksWhileLoadsAreWastedAndThenRecovers) {
  LogWindow window(size_max, cache_size);

  turn_over(window, 70);
  EXPECT_EQ(window.size(), size_max / 2);
  for (int turns = 0; turns < 20; ++turns) turn_over(window, 0);
  EXPECT_EQ(window.size(), size_max / 64);

  for (int turns = 0; turns < 40; ++turns) turn_over(window, 100);
  EXPECT_EQ(window.size(), size_max);
}

}  // namespace
}  // namespace koine::test::log_window_test
