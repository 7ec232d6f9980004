#include "tools/bench/payload.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace koine::bench::payload_test {
namespace {

constexpr Stamp widest_stamp{publishers_max - 1, sequences_max - 1, Instant(Duration(123456789))};

std::string body_of(const Payload& payload) {
  std::string body(payload.blank());
  payload.write_stamp(body.data(), widest_stamp);
  return body;
}

TEST(BenchPayload, SixteenBytesHoldAWholeStamp) {
  const Payload payload(16);
  EXPECT_EQ(payload.verify(body_of(payload)), widest_stamp);
}

TEST(BenchPayload, ALaterRunAcceptsTheBody) {
  EXPECT_EQ(Payload(1000).verify(body_of(Payload(1000))), widest_stamp);
}

TEST(BenchPayload, TextIsPrintableAndHoldsAWholeStamp) {
  Payload payload(100, true);
  const std::string body(payload.stamped(widest_stamp));
  EXPECT_TRUE(std::ranges::all_of(body, [](char each) { return each > ' ' && each <= 'z'; }));
  EXPECT_EQ(Payload(100, true).verify(body), widest_stamp);
  EXPECT_FALSE(payload.verify("A" + body.substr(1)));
}

TEST(BenchPayload, AnyFlippedBitIsNoticed) {
  const Payload payload(40);
  for (std::size_t bit = 0; bit < 8 * payload.blank().size(); ++bit) {
    std::string body = body_of(payload);
    body[bit / 8] = static_cast<char>(body[bit / 8] ^ (1 << (bit % 8)));
    EXPECT_FALSE(payload.verify(body)) << "bit " << bit;
  }
}

TEST(BenchPayload, AShortOrZeroedBodyIsNoticed) {
  const Payload payload(16);
  EXPECT_FALSE(payload.verify(body_of(payload).substr(0, 15)));
  EXPECT_FALSE(payload.verify(std::string(16, '\0')));
}

}  // namespace
}  // namespace koine::bench::payload_test
