#include "base/packing/crc32c.h"

#include <gtest/gtest.h>

namespace koine::crc32c_test {
namespace {

TEST(Crc32c, GivesTheStandardCheckValue) { EXPECT_EQ(crc32c("123456789"), 0xE3069283U); }

}  // namespace
}  // namespace koine::crc32c_test
