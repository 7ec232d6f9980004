// What takes a clock that can be moved, a disk that can be held up, or a power cut.
#include "doors/pulsar/door.h"

#include <gmock/gmock.h>

#include "support/broker_test.h"
#include "support/door_peer.h"
#include "support/pulsar_frames.h"
#include "wire/pulsar/message_codec.h"

namespace koine::test::pulsar_door_test {
namespace {

using namespace pulsar;
using testing::ElementsAre;
using testing::IsEmpty;

class PulsarDoor : public BrokerTest {
 protected:
  PulsarDoor() {
    broker.codecs().add(pulsar::codec());
    reconnect();
  }

  void reconnect() {
    peer.reset();
    peer = std::make_unique<DoorPeer>(
        broker, [this](Gate& gate, Link& link) { return open_door(gate, link, commons); });
    peer->write(pulsar_frame(Connect{}) + pulsar_frame(OpenProducer{"t", 1}));
    broker.run();
    EXPECT_EQ(arrived<ProducerOpened>().size(), 1);
  }

  /// Discards the other commands. The results' views are of no use.
  template <typename Command>
  std::vector<Command> arrived() {
    std::vector<Command> commands;
    while (const std::optional<std::string> bytes = peer->read_frame()) {
      const Frame frame = parse_frame(*bytes).value();
      if (frame.type == Command::type) EXPECT_TRUE(decode(frame.command, commands.emplace_back()));
    }
    return commands;
  }

  /// The sequence id and the entry of each.
  std::vector<std::pair<std::uint64_t, std::int64_t>> receipts() {
    std::vector<std::pair<std::uint64_t, std::int64_t>> pairs;
    for (const SendReceipt& it : arrived<SendReceipt>())
      pairs.emplace_back(it.sequence_id, it.id.entry);
    return pairs;
  }

  /// The consumer and the entry of each.
  std::vector<std::pair<std::uint64_t, std::int64_t>> deliveries() {
    broker.run();
    std::vector<std::pair<std::uint64_t, std::int64_t>> pairs;
    for (const Deliver& it : arrived<Deliver>()) pairs.emplace_back(it.consumer_id, it.id.entry);
    return pairs;
  }

  void send_chunk(std::uint64_t sequence_id, std::int32_t index, ByteView bytes) {
    peer->write(pulsar_send({1, sequence_id}, {.uuid = "u", .chunk_count = 2, .chunk_index = index},
                            bytes));
    broker.run();
  }

  void consume(std::uint64_t id, SubscriptionType kind) {
    peer->write(pulsar_frame(Subscribe{.topic = "t",
                                       .subscription = "s",
                                       .kind = kind,
                                       .consumer_id = id,
                                       .starts_at_earliest = true}) +
                pulsar_frame(Flow{id, 100}));
  }

  std::int64_t ledger() { return static_cast<std::int64_t>(handle().peek_queue("t")->id) * 10'000; }

  Commons commons;
  std::unique_ptr<DoorPeer> peer;
};

TEST_F(PulsarDoor, AReceiptAndAnAnsweredAcknowledgementWaitForTheDisk) {
  peer->write(pulsar_send({1, 0}, {.batch_size = 2}, pulsar_batch({"a", "b"})));
  EXPECT_THAT(receipts(), IsEmpty());
  broker.run();
  EXPECT_THAT(receipts(), ElementsAre(std::pair(0, 0)));

  consume(1, SubscriptionType::Shared);
  EXPECT_EQ(deliveries().size(), 2);
  peer->write(pulsar_frame(Ack{.consumer_id = 1, .ids = {{ledger(), 0}}, .request_id = 5}));
  EXPECT_THAT(arrived<AckResult>(), IsEmpty());
  broker.run();
  EXPECT_EQ(arrived<AckResult>().size(), 1);

  cut_power_and_restart();
  EXPECT_THAT(drain("t", "s"), ElementsAre("b"));
}

TEST_F(PulsarDoor, NoChunkIsConfirmedBeforeItsWholeMessageAndReceiptsKeepTheirOrder) {
  send_chunk(0, 0, "first ");
  peer->write(pulsar_send({1, 1}, {}, "between"));
  broker.run();
  EXPECT_THAT(receipts(), IsEmpty());

  send_chunk(0, 1, "last");
  EXPECT_THAT(receipts(), ElementsAre(std::pair(0, 1), std::pair(1, 0), std::pair(0, 1)));
  EXPECT_THAT(drain("t"), ElementsAre("between", "first last"));
}

TEST_F(PulsarDoor, AnAbandonedMessageHoldsUpLaterReceiptsForTenSeconds) {
  send_chunk(0, 0, "first ");
  peer->write(pulsar_send({1, 1}, {}, "later"));
  broker.advance(9s);
  EXPECT_THAT(receipts(), IsEmpty());
  broker.advance(1s);
  EXPECT_THAT(receipts(), ElementsAre(std::pair(1, 0)));
}

TEST_F(PulsarDoor, ALastChunkThatIsSentAgainIsConfirmedAndNotStoredAgain) {
  send_chunk(0, 0, "first ");
  send_chunk(0, 1, "last");
  cut_power_and_restart();
  reconnect();

  send_chunk(0, 1, "last");
  EXPECT_THAT(receipts(), ElementsAre(std::pair(0, 0)));
  EXPECT_THAT(drain("t"), ElementsAre("first last"));
}

TEST_F(PulsarDoor, ABusyKeyPassesToANewConsumerOnceItsMessagesAreSettled) {
  const auto send_both_keys = [&] {
    peer->write(pulsar_send({1, 0}, {.batch_size = 2}, pulsar_batch({"x", "y"})));
  };
  consume(1, SubscriptionType::KeyShared);
  send_both_keys();
  EXPECT_THAT(deliveries(), ElementsAre(std::pair(1, 0), std::pair(1, 1)));

  consume(2, SubscriptionType::KeyShared);
  send_both_keys();
  const auto stayed = deliveries();
  ASSERT_EQ(stayed.size(), 1);
  EXPECT_EQ(stayed[0].first, 1);

  peer->write(pulsar_frame(Ack{.consumer_id = 1, .ids = {{ledger(), 0}, {ledger(), 1}}}));
  EXPECT_THAT(deliveries(), ElementsAre(std::pair(2, 5 - stayed[0].second)));
}

TEST_F(PulsarDoor, AcknowledgedMessagesStayForReadersForAnHour) {
  const auto read_all = [&] {
    peer->write(pulsar_frame(Subscribe{.topic = "t",
                                       .subscription = "r",
                                       .consumer_id = 9,
                                       .is_durable = false,
                                       .starts_at_earliest = true}) +
                pulsar_frame(Flow{9, 100}));
    const std::size_t count = deliveries().size();
    peer->write(pulsar_frame(CloseConsumer{9}));
    return count;
  };
  consume(1, SubscriptionType::Exclusive);
  peer->write(pulsar_send({1, 0}, {}, "a"));
  ASSERT_EQ(deliveries().size(), 1);
  peer->write(pulsar_frame(Ack{.consumer_id = 1, .ids = {{ledger(), 0}}}));

  broker.advance(59min);
  EXPECT_EQ(read_all(), 1);
  broker.advance(11min);
  EXPECT_EQ(read_all(), 0);
}

TEST_F(PulsarDoor, ALateAcknowledgementSettlesNothingInATopicThatWasMadeAgain) {
  const std::int64_t old_ledger = ledger();
  ASSERT_TRUE(handle().delete_queue("t"));
  reconnect();
  consume(1, SubscriptionType::Shared);
  peer->write(pulsar_send({1, 0}, {}, "new"));
  ASSERT_EQ(deliveries().size(), 1);

  peer->write(pulsar_frame(Ack{.consumer_id = 1, .ids = {{old_ledger, 0}}}) +
              pulsar_frame(CloseConsumer{1}));
  EXPECT_GT(ledger(), old_ledger);
  EXPECT_THAT(drain("t", "s"), ElementsAre("new"));
}

}  // namespace
}  // namespace koine::test::pulsar_door_test
