// What takes a clock that can be moved, or a disk that can be held up.
#include "doors/sqs/door.h"

#include <gmock/gmock.h>

#include "access/http_door.h"
#include "support/broker_test.h"
#include "wire/http/writer.h"
#include "wire/sqs/message_codec.h"

namespace koine::test::sqs_door_test {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;
using testing::StartsWith;

class SqsDoor : public BrokerTest {
 protected:
  SqsDoor() {
    broker.codecs().add(sqs::codec());
    declare("q");
  }

  void write(ByteView bytes) {
    input.append(bytes);
    input.consume(door->receive(input.view()).consumed);
    link.keep_time(broker.now().instant);
  }

  void request(std::string_view form) {
    Buffer bytes;
    http::Writer(bytes, "POST", "/0/q").finish({form});
    write(bytes.view());
  }

  std::string read() {
    const std::string answer(link.sendable());
    link.mark_sent(answer.size());
    return answer;
  }

  std::string call(std::string_view form) {
    request(form);
    broker.run();
    return read();
  }

  void pass(Duration duration) {
    broker.advance(duration);
    link.keep_time(broker.now().instant);
    if (link.take_wake()) door->on_wake();
  }

  static std::string last_handle_in(const std::string& answer) {
    const std::size_t start = answer.rfind("<ReceiptHandle>") + "<ReceiptHandle>"sv.size();
    return answer.substr(start, answer.find('<', start) - start);
  }

  std::string receive() {
    return last_handle_in(call("Action=ReceiveMessage&VisibilityTimeout=43200"));
  }

  sqs::Commons commons;
  Link link{"test", [] {}};
  std::unique_ptr<Door> door = sqs::open_door(broker.gate(), link, commons);
  Buffer input;
};

TEST_F(SqsDoor, ASendAndADeleteAreAnsweredOnlyOnceTheyAreDurable) {
  const auto expect_held = [this](const std::string& form) {
    request(form);
    EXPECT_EQ(read(), "") << form;
    broker.run();
    EXPECT_THAT(read(), StartsWith("HTTP/1.1 200")) << form;
  };
  expect_held("Action=SendMessage&MessageBody=a");
  expect_held("Action=DeleteMessage&ReceiptHandle=" + receive());
  expect_held("Action=TagQueue&Tag.Key=a");
  expect_held("Action=CreateQueue&QueueName=new");
}

TEST_F(SqsDoor, ARepeatedDeleteQueueWaitsForTheFirstToBeDurable) {
  Link other_link{"other", [] {}};
  const std::unique_ptr<Door> other = sqs::open_door(broker.gate(), other_link, commons);
  Buffer first;
  http::Writer(first, "POST", "/0/q").finish({"Action=DeleteQueue"});
  other->receive(first.view());
  request("Action=DeleteQueue");
  EXPECT_EQ(read(), "");
  broker.run();
  EXPECT_THAT(read(), HasSubstr("NonExistentQueue"));
}

TEST_F(SqsDoor, AnAttributeMayBeGivenOnlyOnce) {
  EXPECT_THAT(call("Action=SetQueueAttributes&Attribute.1.Name=DelaySeconds&Attribute.1.Value=1&"
                   "Attribute.2.Name=DelaySeconds&Attribute.2.Value=1"),
              HasSubstr("Given twice"));
}

TEST_F(SqsDoor, ChangesToAQueueWaitForTheDiskToCatchUp) {
  const std::string change =
      "Action=SetQueueAttributes&Attribute.Name=Policy&Attribute.Value={\"Id\":\"" +
      std::string(30'000, 'a') + "\"}";
  for (int count = 0; count < 1000 && input.empty(); ++count) request(change);
  EXPECT_FALSE(input.empty());
}

TEST_F(SqsDoor, ARequestThatTricklesInIsCutOff) {
  write("POST / HTTP/1.1\r\nContent-Length: 100\r\n\r\n");
  pass(HttpDoor::request_time_max - 1s);
  write("a");
  EXPECT_EQ(read(), "");
  pass(1s);
  EXPECT_THAT(read(), StartsWith("HTTP/1.1 408"));
  EXPECT_EQ(link.stage(), Link::Stage::Closed);
}

TEST_F(SqsDoor, ALongPipelineGivesWayToOtherClients) {
  Buffer requests;
  for (int count = 0; count < 100; ++count) {
    http::Writer(requests, "POST", "/").finish({"Action=ListQueues"});
  }
  const Door::Progress progress = door->receive(requests.view());
  EXPECT_LT(progress.consumed, requests.size() / 4);
  EXPECT_TRUE(progress.stalled && link.take_wake());
}

TEST_F(SqsDoor, AnIdleConnectionIsClosedInTheEnd) {
  call("Action=ListQueues");
  pass(HttpDoor::idle_time_max - 1s);
  EXPECT_EQ(link.stage(), Link::Stage::Established);
  pass(1s);
  EXPECT_EQ(link.stage(), Link::Stage::Closed);
}

TEST_F(SqsDoor, ALongPollEndsEmptyAtItsTime) {
  EXPECT_EQ(call("Action=ReceiveMessage&WaitTimeSeconds=20"), "");
  pass(19s);
  EXPECT_EQ(read(), "");
  pass(1s);
  EXPECT_THAT(read(), HasSubstr("<ReceiveMessageResult></ReceiveMessageResult>"));
}

TEST_F(SqsDoor, AMessageCannotBeHiddenForMoreThanTwelveHoursInAll) {
  call("Action=SendMessage&MessageBody=a");
  const std::string change = "Action=ChangeMessageVisibility&ReceiptHandle=" + receive();
  broker.advance(11h);
  EXPECT_THAT(call(change + "&VisibilityTimeout=3601"), HasSubstr("beyond the limit"));
  EXPECT_THAT(call(change + "&VisibilityTimeout=3600"), StartsWith("HTTP/1.1 200"));
}

TEST_F(SqsDoor, RetentionHoldsOnlyOnceItIsSet) {
  call("Action=SendMessage&MessageBody=a");
  broker.advance(24h * 5);
  EXPECT_EQ(ready_count("q"), 1U);
  call("Action=SetQueueAttributes&Attribute.Name=MessageRetentionPeriod&Attribute.Value=60");
  call("Action=SendMessage&MessageBody=b");
  broker.advance(59s);
  EXPECT_EQ(ready_count("q"), 1U);
  broker.advance(2s);
  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(SqsDoor, ARepeatIsTakenAfterFiveMinutes) {
  call("Action=CreateQueue&QueueName=f.fifo&Attribute.Name=FifoQueue&Attribute.Value=true");
  for (const auto& [pause, count] : {std::pair(0s, 1U), {299s, 1U}, {1s, 2U}}) {
    broker.advance(pause);
    call(
        "Action=SendMessage&QueueUrl=f.fifo&MessageBody=a&MessageGroupId=g&"
        "MessageDeduplicationId=d");
    EXPECT_EQ(ready_count("f.fifo"), count);
  }
}

TEST_F(SqsDoor, AnAttemptThatCannotBeRepeatedHidesNothingLonger) {
  call("Action=CreateQueue&QueueName=f.fifo&Attribute.Name=FifoQueue&Attribute.Value=true");
  const std::string send = "Action=SendMessage&QueueUrl=f.fifo&MessageBody=a&MessageGroupId=g&";
  call(send + "MessageDeduplicationId=1");
  call(send + "MessageDeduplicationId=2");
  const std::string attempt =
      "Action=ReceiveMessage&QueueUrl=f.fifo&MaxNumberOfMessages=2&ReceiveRequestAttemptId=same";
  call("Action=DeleteMessage&QueueUrl=f.fifo&ReceiptHandle=" + last_handle_in(call(attempt)));
  broker.advance(29s);
  EXPECT_THAT(call(attempt), HasSubstr("<ReceiveMessageResult></ReceiveMessageResult>"));
  broker.advance(2s);
  EXPECT_EQ(ready_count("f.fifo"), 1U);
}

TEST_F(SqsDoor, AShorterDelayLetsNoFifoMessageOvertake) {
  call("Action=CreateQueue&QueueName=f.fifo&Attribute.Name=FifoQueue&Attribute.Value=true");
  const auto send_with_delay = [this](const std::string& body, const std::string& seconds) {
    call("Action=SetQueueAttributes&QueueUrl=f.fifo&Attribute.Name=DelaySeconds&Attribute.Value=" +
         seconds);
    call("Action=SendMessage&QueueUrl=f.fifo&MessageGroupId=g&MessageBody=" + body +
         "&MessageDeduplicationId=" + body);
  };
  send_with_delay("first", "60");
  send_with_delay("second", "30");
  send_with_delay("third", "0");
  broker.advance(61s);
  send_with_delay("fourth", "0");
  EXPECT_EQ(drain("f.fifo"), (Bodies{"first", "second", "third", "fourth"}));
}

}  // namespace
}  // namespace koine::test::sqs_door_test
