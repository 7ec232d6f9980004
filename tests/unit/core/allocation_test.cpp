#include <sanitizer/allocator_interface.h>

#include "access/ledger.h"
#include "support/broker_test.h"

namespace koine::test::allocation_test {
namespace {

/// Counted by the sanitizer's own allocator, so `malloc` and every form of `new` are seen.
std::size_t allocations = 0;

void count_allocations() {
  static const int installed = __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void*, std::size_t) { ++allocations; }, [](const volatile void*) {});
  ASSERT_NE(installed, 0);
}

class LedgerSink final : public Sink {
 public:
  explicit LedgerSink(TestClient& client) : ledger(client.handle()), link_(client.link()) {}

  bool is_ready() override { return true; }
  bool deliver(const Delivery& delivery) override {
    ledger.add(++delivered, delivery.lease);
    link_.out().append(delivery.message.body);
    return true;
  }
  void on_cancelled() override {}

  Ledger ledger;
  std::uint64_t delivered = 0;

 private:
  Link& link_;
};

class Allocation : public BrokerTest {
 protected:
  Allocation() : BrokerTest({.segment_size = 4 * mebibyte}) { count_allocations(); }
};

TEST_F(Allocation, TheCounterSeesOne) {
  const std::size_t before = allocations;
  const std::string text = numbered(1, 100);
  EXPECT_GT(allocations, before);
}

TEST_F(Allocation, PublishDeliverAndAckCostNoneForEachMessage) {
  constexpr std::size_t round_size = 2000;
  const std::string queue = "a name that is too long to fit inside a string";
  declare(queue);
  LedgerSink sink(client());
  const auto subscription = handle().subscribe(queue, {.credit = {.messages = round_size}}, sink);
  const auto run_rounds = [&](std::size_t count) {
    for (; count > 0; --count) {
      for (std::size_t sent = 0; sent < round_size; ++sent) {
        ASSERT_TRUE(handle().publish({.routing_key = queue, .body = "sixteen bytes..."}));
      }
      broker.run();
      ASSERT_TRUE(sink.ledger.settle(sink.delivered, true, Settlement::Accept));
    }
  };
  run_rounds(4);

  const std::size_t before = allocations;
  run_rounds(10);

  // Under one for ten messages. They come with each batch and each page of the index, and from the
  // fake disk.
  EXPECT_EQ(sink.delivered, 14 * round_size);
  EXPECT_LT(allocations - before, round_size);
}

}  // namespace
}  // namespace koine::test::allocation_test
