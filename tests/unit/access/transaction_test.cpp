// A ledger, and the transactions that take leases from it.
#include "access/transaction.h"

#include "support/broker_test.h"

namespace koine::test::transaction_test {
namespace {

/// Holds "a" to "d" under the numbers 10 to 40.
class Ledgers : public BrokerTest {
 protected:
  Ledgers() {
    declare("q");
    declare("out");
    publish_all("q", {"a", "b", "c", "d"});
    ledger.emplace(handle());
    for (const std::uint64_t number : {10, 20, 30, 40}) ledger->add(number, pull("q")->lease);
  }

  std::vector<Ledger::Item> take(std::uint64_t number) {
    std::vector<Ledger::Item> items;
    EXPECT_TRUE(ledger->take(number, false, items));
    return items;
  }

  std::optional<Ledger> ledger;
};

TEST_F(Ledgers, ACumulativeSettlementSkipsWhatIsAlreadySettled) {
  EXPECT_TRUE(ledger->settle(20, false, Settlement::Release));
  EXPECT_TRUE(ledger->settle(30, true, Settlement::Accept));
  EXPECT_EQ(ledger->size(), 1U);

  ledger.reset();

  EXPECT_EQ(drain("q"), (Bodies{"b", "d"}));
}

TEST_F(Ledgers, ANumberThatIsNotHeldSettlesNothing) {
  ASSERT_TRUE(ledger->settle(30, false, Settlement::Accept));
  for (const std::uint64_t number : {5, 25, 30, 50}) {
    EXPECT_FALSE(ledger->settle(number, true, Settlement::Accept)) << number;
  }
  EXPECT_EQ(ledger->size(), 3U);
}

using Transactions = Ledgers;

TEST_F(Transactions, NothingHappensUntilTheCommit) {
  Transaction transaction(handle());
  ASSERT_TRUE(transaction.publish({.routing_key = "out", .body = "result"}));
  ASSERT_TRUE(transaction.publish({.routing_key = "nowhere"}));
  transaction.settle(take(10), Settlement::Release);
  EXPECT_EQ(ready_count("out") + ready_count("q"), 0U);

  std::vector<bool> routed;
  ASSERT_TRUE(transaction.commit(
      [&](const auto&, const PublishReceipt& receipt) { routed.push_back(receipt.routed); }));

  EXPECT_EQ(routed, (std::vector{true, false}));
  EXPECT_EQ(drain("out"), Bodies{"result"});
  EXPECT_EQ(drain("q"), Bodies{"a"});
}

TEST_F(Transactions, ARollbackDropsPublishesAndGivesLeasesBackUnsettled) {
  Transaction transaction(handle());
  ASSERT_TRUE(transaction.publish({.routing_key = "out"}));
  transaction.settle(take(20), Settlement::Accept);

  ledger->restore(transaction.roll_back());
  ASSERT_TRUE(transaction.commit());

  EXPECT_EQ(ready_count("out"), 0U);
  EXPECT_TRUE(ledger->settle(20, true, Settlement::Release));
  EXPECT_EQ(drain("q"), (Bodies{"a", "b"}));
}

TEST_F(Transactions, AnAbandonedOneReturnsItsMessages) {
  Transaction(handle()).settle(take(30), Settlement::Accept);
  EXPECT_EQ(drain("q"), Bodies{"c"});
}

TEST_F(Transactions, ACommitThatMustWaitChangesNothingAndWorksLater) {
  const std::string body(4 * broker.options().segment_size, 'x');
  Transaction transaction(handle());
  ASSERT_TRUE(transaction.publish({.routing_key = "out", .body = body}));
  transaction.settle(take(10), Settlement::Release);

  EXPECT_EQ(error_of(transaction.commit()), Error::Busy);
  EXPECT_EQ(ready_count("out") + ready_count("q"), 0U);

  broker.run();
  EXPECT_TRUE(transaction.commit());
  EXPECT_EQ(ready_count("out") + ready_count("q"), 2U);
}

TEST_F(Transactions, ThoseOfOneConnectionShareOneLimit) {
  const std::string half(Transaction::size_max / 2, 'x');
  Transaction first(handle());
  Transaction second(handle());
  ASSERT_TRUE(first.publish({.body = half}));

  EXPECT_EQ(error_of(second.publish({.body = half})), Error::LimitReached);
  first.roll_back();
  EXPECT_TRUE(second.publish({.body = half}));
}

}  // namespace
}  // namespace koine::test::transaction_test
