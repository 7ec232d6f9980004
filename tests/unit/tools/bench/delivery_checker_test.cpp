#include "tools/bench/delivery_checker.h"

#include <gmock/gmock.h>

#include <initializer_list>

namespace koine::bench::delivery_checker_test {
namespace {

using testing::StartsWith;

struct Source {
  std::size_t consumer = 0;
  std::size_t queue = 0;
  std::uint32_t publisher = 0;
};

class DeliveryCheck : public testing::Test {
 protected:
  /// The first complaint, or "fine".
  std::string deliver(Source source, std::initializer_list<std::uint64_t> sequences) {
    for (const std::uint64_t sequence : sequences) {
      const Result<void> checked =
          checker_.record(source.consumer, source.queue, {source.publisher, sequence});
      if (!checked) return checked.error().message;
    }
    return "fine";
  }

  [[nodiscard]] std::string finish() const {
    const Result<void> checked = checker_.check_no_gaps();
    return checked ? "fine" : checked.error().message;
  }

 private:
  DeliveryChecker checker_{{"orders", "mail"}, 2, 2};
};

TEST_F(DeliveryCheck, EachPublisherHasItsOwnSequenceInEachQueue) {
  EXPECT_EQ(deliver({}, {0, 1, 2}), "fine");
  EXPECT_EQ(deliver({.publisher = 1}, {0, 1}), "fine");
  EXPECT_EQ(deliver({.queue = 1}, {0}), "fine");
  EXPECT_EQ(finish(), "fine");
}

TEST_F(DeliveryCheck, AGapThatIsNeverFilledIsALoss) {
  EXPECT_EQ(deliver({.queue = 1, .publisher = 1}, {0, 2, 3}), "fine");
  EXPECT_EQ(finish(),
            "loss: message 1 of publisher 1 in queue 'mail' never came, though later ones did");
}

TEST_F(DeliveryCheck, AGapThatTheSameConsumerFillsIsDisorder) {
  EXPECT_EQ(deliver({}, {0, 2, 1}),
            "disorder: message 1 of publisher 0 in queue 'orders' came after message 2");
}

TEST_F(DeliveryCheck, OneConsumerMayRunFarAheadOfAnother) {
  constexpr std::uint64_t count = 5000;
  for (std::uint64_t odd = 1; odd < count; odd += 2) {
    ASSERT_EQ(deliver({.consumer = 1}, {odd}), "fine");
  }
  for (std::uint64_t even = 0; even < count; even += 2) ASSERT_EQ(deliver({}, {even}), "fine");
  EXPECT_EQ(deliver({}, {count, count + 1}), "fine");
  EXPECT_EQ(finish(), "fine");
}

TEST_F(DeliveryCheck, ConsumersMayOvertakeEachOtherForEver) {
  for (std::uint64_t first = 0; first < 3000; first += 3) {
    ASSERT_EQ(deliver({.consumer = 1}, {first + 1, first + 2}), "fine");
    ASSERT_EQ(deliver({}, {first}), "fine");
  }
  EXPECT_EQ(finish(), "fine");
}

TEST_F(DeliveryCheck, ASecondDeliveryIsADuplicate) {
  EXPECT_THAT(deliver({}, {0, 1, 1}), StartsWith("duplicate: message 1 "));
}

TEST_F(DeliveryCheck, ADuplicateIsFoundAcrossConsumersAndBeyondAGap) {
  EXPECT_EQ(deliver({}, {5, 500}), "fine");
  EXPECT_THAT(deliver({.consumer = 1}, {5}), StartsWith("duplicate: message 5 "));
}

TEST_F(DeliveryCheck, AGapTooOldToRememberIsALossAtOnce) {
  EXPECT_THAT(deliver({}, {Arrivals::lead_max}), StartsWith("loss: message 0 "));
}

TEST_F(DeliveryCheck, AnUnknownPublisherIsRefused) {
  EXPECT_THAT(deliver({.publisher = 2}, {0}), StartsWith("stray message"));
}

}  // namespace
}  // namespace koine::bench::delivery_checker_test
