#include "access/operator_handle.h"
#include "core/host.h"
#include "support/broker_test.h"

namespace koine::test::scan_test {

namespace {

class Scans : public BrokerTest {
 protected:
  Scans()
      : BrokerTest({.host = {.name = "/",
                             .limits = {.cache_size = mebibyte,
                                        .history_size = 2 * History::chunk_size}}}) {}

  Bodies scan_all(std::string_view name) {
    ScanSpec spec;
    spec.states.set();
    Scan scan(spec, {});
    OperatorHandle host(handle());
    Bodies bodies;
    for (Sight sight;;) {
      const Scan::Step step = host.next(scan, **host.open(name), sight);
      if (step == Scan::Step::End) return bodies;
      if (step == Scan::Step::Found) bodies.emplace_back(sight.message.raw.body);
      if (step == Scan::Step::Loading) broker.run();
    }
  }

  std::vector<Happening> story_of(std::string_view queue, Offset offset) {
    OperatorHandle host(handle());
    Story story(Story::Key{(*host.open(queue))->partitions.front().id, offset});
    while (!host.go_on(story)) broker.run();
    std::vector<Happening> happenings;
    for (const Story::Event& event : story.events()) happenings.push_back(event.happening);
    return happenings;
  }
};

TEST_F(Scans, ABacklogOnDiskIsSeenWholeAndNothingIsRecorded) {
  declare("q");
  const Bodies bodies = numbered_range(0, 3000, 1000);
  publish_all("q", bodies);
  restart();
  const Position before = broker.host().recorder().barrier();
  EXPECT_EQ(scan_all("q"), bodies);
  EXPECT_EQ(broker.host().recorder().barrier(), before);
  EXPECT_FALSE(pull("q")->redelivered);
}

TEST_F(Scans, AMessageWithNoIdIsFollowedBackFromItsDeadLetter) {
  declare("dead");
  declare("q", {.rules = {.dead_letter_exchange = "", .dead_letter_key = "dead"}});
  publish_all("q", {"other", "bad"});
  settle(*pull("q"));
  settle(*pull("q"), Settlement::Reject);
  using enum Happening;
  const std::vector whole{Published, Delivered, DeadLettered, Arrived};
  EXPECT_EQ(story_of("dead", 0), whole);
  EXPECT_EQ(story_of("q", 1), whole);
  EXPECT_EQ(story_of("q", 0), (std::vector{Published, Delivered, Settled}));
}

TEST_F(Scans, TheHistoryForgetsItsOldestEvents) {
  declare("q");
  publish_all("q", numbered_range(0, 20'000));
  EXPECT_EQ(broker.host().context().history.chunks().size(), 2U);
  EXPECT_TRUE(story_of("q", 0).empty());
  EXPECT_EQ(story_of("q", 19'999), std::vector{Happening::Published});
}

TEST(Meters, ARateFallsToNothingAndDoesNotCountAnIdleTime) {
  Meter meter;
  Instant now(1h);
  for (int second = 0; second < 30; ++second) meter.add(&Tally::published, 100, now += 1s);
  EXPECT_NEAR(meter.rates(now).published, 100, 15);
  EXPECT_EQ(meter.rates(now += 1h).published, 0);
  meter.add(&Tally::published, 500, now);
  EXPECT_EQ(meter.rates(now).published, 100);
  EXPECT_EQ(meter.tally().published, 3500U);
}

}  // namespace

}  // namespace koine::test::scan_test
