#include "server/placement.h"

#include <gmock/gmock.h>

#include <random>

namespace koine::test::placement_test {

namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// Brokers that all see one roll, and do at once what placement tells them.
class Placement : public testing::Test {
 protected:
  void join(const std::string& id, bool is_taking = true) {
    roll_.brokers.push_back({.id = id, .name = id, .is_taking = is_taking});
  }

  void add_host(const std::string& name, const std::string& owner = "") {
    roll_.journals.push_back({.host = name, .owner = owner});
    hosts_.insert(name);
  }

  std::string& owner_of(const std::string& host) {
    return std::ranges::find(roll_.journals, host, &postgres::JournalRow::host)->owner;
  }

  /// Whether anything moved.
  bool step() {
    const auto heirs = heirs_of(roll_, hosts_);
    for (const auto& [host, heir] : heirs) owner_of(host) = heir;
    for (const postgres::BrokerRow& broker : roll_.brokers) {
      const std::optional<std::string> spare = host_to_give_up(roll_, hosts_, broker.id);
      if (!spare) continue;
      owner_of(*spare).clear();
      return true;
    }
    return !heirs.empty();
  }

  postgres::Roll roll_;
  HostNames hosts_;
};

TEST_F(Placement, TheHostsOfADeadBrokerGoToThoseWithFewest) {
  join("a");
  join("b");
  add_host("kept", "a");
  add_host("x", "dead");
  add_host("y", "dead");
  EXPECT_THAT(heirs_of(roll_, hosts_), ElementsAre(Pair("x", "b"), Pair("y", "a")));
}

TEST_F(Placement, ABrokerThatStartsOrStopsIsGivenNothing) {
  join("a", false);
  add_host("x");
  EXPECT_THAT(heirs_of(roll_, hosts_), IsEmpty());
}

TEST_F(Placement, AJournalThatIsNotConfiguredIsLeftAlone) {
  join("a");
  add_host("x");
  hosts_.clear();
  EXPECT_THAT(heirs_of(roll_, hosts_), IsEmpty());
}

TEST_F(Placement, HostsComeToRestEvenlySpreadWithTheDefaultOneUnmoved) {
  std::mt19937 random(1);
  join("first");
  add_host("");
  add_host("/", "first");
  for (int round = 0; round < 100; ++round) {
    const std::string name = std::to_string(round);
    switch (random() % 4) {
      case 0: join(name); break;
      case 1:
        if (roll_.brokers.size() > 1) roll_.brokers.pop_back();
        break;
      default: add_host(name);
    }
    for (int steps = 0; step(); ++steps) ASSERT_LT(steps, 200) << "round " << round;

    std::map<std::string, int> loads;
    for (const postgres::BrokerRow& broker : roll_.brokers) loads[broker.id] = 0;
    for (const postgres::JournalRow& journal : roll_.journals)
      loads.at(journal.owner) += journal.host.empty() ? 0 : 1;
    const auto [least, most] =
        std::ranges::minmax_element(loads, {}, [](const auto& it) { return it.second; });
    EXPECT_LE(most->second - least->second, 1) << "round " << round;
    EXPECT_EQ(owner_of("/"), "first");
    EXPECT_EQ(owner_of(""), "first");
  }
}

}  // namespace

}  // namespace koine::test::placement_test
