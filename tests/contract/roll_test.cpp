#include "journal/postgres/roll.h"

#include "contract/schema.h"

namespace koine::test::roll_test {
namespace {

using postgres::BrokerRow;
using postgres::Session;

constexpr Millis long_lease{600'000};

class Leases : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(failure_of(enrol(session, ann, long_lease)), "");
    ASSERT_EQ(failure_of(enrol(schema.session, bob, long_lease)), "");
    ManualWorker worker;
    const auto ignore = [](ByteView) { return Result<void>(); };
    ASSERT_EQ(failure_of(schema.journal(worker, session)->claim_from(0, ann.id, ignore)), "");
  }

  void end_anns_lease() {
    schema.run("UPDATE koine_brokers SET lease_until = now() WHERE name = 'ann'");
  }

  /// Empty for none.
  std::string owner() {
    const postgres::Roll roll = *call_roll(schema.session);
    const BrokerRow* found = roll.owner_of(roll.journals.front());
    return found != nullptr ? found->name : "";
  }

  Schema schema;
  Session session{schema.address(schema.name), database_patience};
  BrokerRow ann{"2", "ann", "127.0.0.1:1"};
  BrokerRow bob{"1", "bob", "127.0.0.1:2"};
};

TEST_F(Leases, TheRollHasTheLiveBrokersByName) {
  ann.is_taking = true;
  ann.catalog_head = 7;
  ASSERT_TRUE(*renew(session, ann, long_lease));

  const postgres::Roll roll = *call_roll(session);

  EXPECT_THAT(roll.brokers,
              ::testing::ElementsAre(::testing::FieldsAre("2", "ann", "127.0.0.1:1", true, 7),
                                     ::testing::FieldsAre("1", "bob", "127.0.0.1:2", false, 0)));
  EXPECT_EQ(owner(), "ann");
}

TEST_F(Leases, OneThatRanOutIsNeverRenewed) {
  ASSERT_TRUE(*renew(session, ann, Millis(1)));
  schema.await("SELECT FROM koine_brokers WHERE lease_until < now()");

  EXPECT_FALSE(*renew(session, ann, long_lease));
  EXPECT_EQ(owner(), "");
  EXPECT_FALSE(*renew(session, ann, long_lease));
  EXPECT_EQ(schema.run("SELECT FROM koine_brokers").size(), 1);
}

TEST_F(Leases, ADeadBrokersOpenTransactionIsEnded) {
  ASSERT_TRUE(session.run({"BEGIN"}) && session.run({"UPDATE koine_journals SET head = 99"}));
  const std::string is_free = "SELECT FROM koine_journals WHERE head = 1 FOR UPDATE SKIP LOCKED";
  ASSERT_EQ(owner(), "ann");
  ASSERT_EQ(schema.run(is_free).size(), 0);

  end_anns_lease();

  EXPECT_EQ(owner(), "");
  schema.await(is_free);
}

TEST_F(Leases, ABrokerThatLeavesOwnsNothing) {
  ASSERT_EQ(failure_of(leave(session, ann.id)), "");
  EXPECT_EQ(owner(), "");
}

TEST_F(Leases, AHostIsGivenUpOnlyUnderItsEpoch) {
  ASSERT_EQ(failure_of(give_up(session, schema.row().id, 0)), "");
  EXPECT_EQ(owner(), "ann");
  ASSERT_EQ(failure_of(give_up(session, schema.row().id, 1)), "");
  EXPECT_EQ(owner(), "");
}

}  // namespace
}  // namespace koine::test::roll_test
