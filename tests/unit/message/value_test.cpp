#include "message/value.h"

#include <gtest/gtest.h>

#include <cmath>

namespace koine::value_test {
namespace {

TEST(Value, NumbersOfAnyWidthAreEquivalentButNotEqual) {
  EXPECT_TRUE(equivalent(Value{std::int8_t{7}}, Value{std::uint64_t{7}}));
  EXPECT_FALSE(Value{std::int8_t{7}} == Value{std::uint64_t{7}});
  EXPECT_TRUE(equivalent(Value{0.5F}, Value{0.5}));
  EXPECT_TRUE(equivalent(Value{std::nan("")}, Value{std::nan("")}));
  EXPECT_FALSE(equivalent(Value{std::int64_t{-1}}, Value{std::uint64_t{UINT64_MAX}}));
  EXPECT_FALSE(equivalent(Value{true}, Value{1}));
}

TEST(Value, OrderMattersInAnArrayAndNotInATable) {
  EXPECT_TRUE(equivalent(Table{{"a", {1}}, {"b", {2}}}, Table{{"b", {2}}, {"a", {1}}}));
  EXPECT_FALSE(equivalent(Table{{"a", {1}}, {"b", {2}}}, Table{{"b", {1}}, {"a", {2}}}));
  EXPECT_FALSE(equivalent(Value{Array{{1}, {2}}}, Value{Array{{2}, {1}}}));
}

TEST(Value, OnlyScalarsHaveText) {
  EXPECT_EQ(to_text({true}), "true");
  EXPECT_EQ(to_text({std::int8_t{-65}}), "-65");
  EXPECT_EQ(to_text({Decimal{3, -5}}), "-0.005");
  EXPECT_EQ(to_text({Decimal{0, INT32_MIN}}), "-2147483648");
  EXPECT_EQ(to_text({Table{}}), std::nullopt);
}

}  // namespace
}  // namespace koine::value_test
