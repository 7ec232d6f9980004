#include "access/rights.h"

#include <gtest/gtest.h>

namespace koine::rights_test {
namespace {

Rights to_read(std::string_view pattern) {
  Permissions permissions;
  EXPECT_TRUE(permissions.grant(Right::Read, pattern));
  return Rights(permissions);
}

TEST(Rights, APatternIsNotAnchored) {
  EXPECT_TRUE(to_read("orders").allow(Right::Read, "old-orders-2"));
  EXPECT_FALSE(to_read("^orders$").allow(Right::Read, "old-orders-2"));
}

TEST(Rights, AnEmptyPatternAllowsNothing) { EXPECT_FALSE(to_read("").allow(Right::Read, "a")); }

TEST(Rights, ANameNeedNotBeText) {
  EXPECT_TRUE(to_read("^a.*z$").allow(Right::Read, "a\xff\xfez"));
}

TEST(Rights, OneRightDoesNotBringAnother) {
  Rights rights = to_read(".*");

  EXPECT_TRUE(rights.allow(Right::Read, "orders"));
  EXPECT_FALSE(rights.allow(Right::Write, "orders"));
  EXPECT_FALSE(rights.allow(Right::Configure, "orders"));
}

TEST(Rights, AnswersHoldForMoreNamesThanAreRemembered) {
  Rights rights = to_read("0$");
  for (int round = 0; round < 2; ++round) {
    for (std::size_t number = 0; number < 11 * Rights::remembered_names_max; ++number) {
      ASSERT_EQ(rights.allow(Right::Read, std::to_string(number)), number % 10 == 0);
    }
  }
}

}  // namespace
}  // namespace koine::rights_test
