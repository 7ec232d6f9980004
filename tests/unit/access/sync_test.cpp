#include "support/broker_test.h"

namespace koine::test::sync_test {
namespace {

class SyncInterval : public BrokerTest {
 protected:
  /// Gives whether the confirm could leave at once.
  bool publish_unsynced(std::string_view body) {
    Gate gate({}, Sync::Interval);
    gate.add_host(broker.host());
    Link link("test", [] {});
    Login login(link);
    const auto opened = gate.open(*gate.log_in(login, "guest", "guest"), "/", link);
    EXPECT_TRUE((*opened)->publish({.routing_key = "orders", .body = body}));
    link.out().append("confirm");
    return link.sendable() == "confirm";
  }
};

TEST_F(SyncInterval, AConfirmLeavesBeforeTheSyncSoAPowerCutLosesItsMessage) {
  declare("orders");

  EXPECT_TRUE(publish_unsynced("alice"));
  broker.run();
  cut_power_and_restart();

  EXPECT_EQ(drain("orders"), Bodies{});
}

TEST_F(SyncInterval, TheTimerCommitsWhatNobodyWaitsFor) {
  declare("orders");

  EXPECT_TRUE(publish_unsynced("alice"));
  broker.advance(5ms);
  cut_power_and_restart();

  EXPECT_EQ(drain("orders"), Bodies{"alice"});
}

}  // namespace
}  // namespace koine::test::sync_test
