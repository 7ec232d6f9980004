// What takes a clock that can be moved, a disk that can be held up, or a power cut.
#include "doors/kafka/door.h"

#include <gmock/gmock.h>

#include "access/group_handle.h"
#include "support/broker_test.h"
#include "support/door_peer.h"
#include "support/kafka_frames.h"
#include "wire/kafka/log_requests.h"
#include "wire/kafka/message_codec.h"

namespace koine::test::kafka_door_test {
namespace {

using namespace kafka;
using namespace std::string_literals;
using testing::ElementsAre;

class KafkaDoor : public BrokerTest {
 protected:
  KafkaDoor() {
    broker.codecs().add(kafka::codec());
    reconnect();
    call<MetadataResponse>(MetadataRequest{{{"t"}}});
  }

  void reconnect() {
    peer = std::make_unique<DoorPeer>(
        broker, [this](Gate& gate, Link& link) { return open_door(gate, link, commons); });
  }

  template <typename Response, typename Request>
  std::optional<Response> answer_to(const Request&) {
    const std::optional<std::string> frame = peer->read_frame();
    if (!frame) return std::nullopt;
    Reader read(frames.emplace_back(frame->substr(4)), Request::api.version_max);
    Response response;
    read(response);
    EXPECT_TRUE(read.ok() && read.rest().empty());
    return response;
  }

  template <typename Response, typename Request>
  Response call(const Request& request, Duration wait = {}) {
    peer->write(kafka_frame(request));
    broker.advance(wait);
    broker.run();
    return answer_to<Response>(request).value();
  }

  ProduceRequest production(BatchOrigin origin = {}) {
    return {
        .topics = {
            {"t",
             {{0, {frames.emplace_back(kafka_batch({{.value = "a"}, {.value = "b"}}, origin))}}}}}};
  }

  std::int64_t produce(BatchOrigin origin = {}) {
    return call<ProduceResponse>(production(origin)).topics.at(0).partitions.at(0).base_offset;
  }

  static OffsetCommitRequest commit_at(std::int64_t offset) {
    return {.group = "g", .topics = {{"t", {{0, offset}}}}};
  }

  std::int64_t committed() {
    return call<OffsetFetchResponse>(OffsetFetchRequest{"g", {{{"t", {0}}}}})
        .topics.at(0)
        .partitions.at(0)
        .offset;
  }

  /// The one member of a group that is then stable.
  MemberName join() {
    const auto joined = call<JoinGroupResponse>(
        JoinGroupRequest{"g", 10'000, 10'000, {"", "i"}, "consumer", {{"range", {subscription}}}},
        1s);
    EXPECT_EQ(call<SyncGroupResponse>(SyncGroupRequest{"g", 1, {joined.member_id}}).error,
              ErrorCode::None);
    return {joined.member_id};
  }

  bool is_holding() { return static_cast<bool>(GroupHandle(handle(), "t", "g").standing()); }

  const std::string subscription = "\0\0\0\0\0\1\0\1t"s;
  Commons commons;
  std::unique_ptr<DoorPeer> peer;
  /// What requests and responses borrow.
  std::deque<std::string> frames;
};

TEST_F(KafkaDoor, NoAnswerLeavesBeforeWhatItTellsOfIsDurable) {
  const auto is_held = [&](const auto& request) {
    peer->write(kafka_frame(request));
    const bool was_held = !peer->read_frame();
    broker.run();
    return was_held && peer->read_frame();
  };
  EXPECT_TRUE(is_held(production()));
  EXPECT_TRUE(is_held(commit_at(1)));
  start_publish("t", "from another door");
  EXPECT_TRUE(is_held(FetchRequest{0, 1, 999, {{"t", {{0, 2, 999}}}}}));
  start_publish("t", "another");
  EXPECT_TRUE(is_held(ListOffsetsRequest{{{"t", {{0, ListOffsetsRequest::latest}}}}}));
}

TEST_F(KafkaDoor, ARepeatAfterAPowerCutIsStoredOnlyIfTheFirstWasLost) {
  EXPECT_EQ(produce({9, 0, 0}), 0);
  peer->write(kafka_frame(production({9, 0, 2})));
  cut_power_and_restart();
  reconnect();

  EXPECT_EQ(produce({9, 0, 0}), 0);
  EXPECT_EQ(produce({9, 0, 2}), 2);
  EXPECT_EQ(produce({9, 0, 2}), 2);
  EXPECT_THAT(drain("t"), ElementsAre("a", "b", "a", "b"));
}

TEST_F(KafkaDoor, AFetchCoversWhatWorkersHaveFreed) {
  declare("jobs");
  publish_all("jobs", {"a", "b", "c"});
  drain("jobs");

  const auto response = call<FetchResponse>(FetchRequest{0, 1, 999, {{"jobs", {{0, 1, 999}}}}});
  ByteView records = response.topics.at(0).partitions.at(0).records.view;
  const kafka::Batch batch = *take_batch(records);
  EXPECT_EQ(batch.count, 0);
  EXPECT_EQ(batch.base_offset + batch.last_offset_delta, 2);
}

TEST_F(KafkaDoor, AGroupThatNeverCommittedHoldsOnlyWhileItsMemberLives) {
  const MemberName member = join();
  for (int beat = 0; beat < 60; ++beat) {
    broker.advance(9s);
    ASSERT_EQ(call<HeartbeatResponse>(HeartbeatRequest{"g", 1, member}).error, ErrorCode::None);
  }
  EXPECT_TRUE(is_holding());

  broker.advance(10s);
  EXPECT_EQ(call<HeartbeatResponse>(HeartbeatRequest{"g", 1, member}).error,
            ErrorCode::UnknownMemberId);
  broker.advance(2min);
  EXPECT_FALSE(is_holding());
}

TEST_F(KafkaDoor, SuchAGroupStopsHoldingWhenItsLastMemberLeaves) {
  const MemberName member = join();
  EXPECT_TRUE(is_holding());
  call<LeaveGroupResponse>(LeaveGroupRequest{"g", {{member}}});
  EXPECT_FALSE(is_holding());
}

TEST_F(KafkaDoor, ACommitLastsSevenIdleDays) {
  produce();
  call<OffsetCommitResponse>(commit_at(1));
  broker.skip(24h * 7 - 1min);
  broker.run();
  EXPECT_EQ(committed(), 1);
  broker.skip(2h);
  broker.run();
  EXPECT_EQ(committed(), -1);
}

TEST_F(KafkaDoor, ACommitMovesWhatTheGroupHoldsInBothDirections) {
  produce();
  const auto held_after = [&](std::int64_t offset) {
    call<OffsetCommitResponse>(commit_at(offset));
    return GroupHandle(handle(), "t", "g").standing(0)->ready_count;
  };
  EXPECT_EQ(held_after(1), 1);
  EXPECT_EQ(held_after(99), 0);
  EXPECT_EQ(held_after(0), 2);
}

}  // namespace
}  // namespace koine::test::kafka_door_test
