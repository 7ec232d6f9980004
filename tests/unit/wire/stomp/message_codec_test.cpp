#include "wire/stomp/message_codec.h"

#include <gtest/gtest.h>

#include "wire/stomp/stored_head.h"

namespace koine::stomp::message_codec_test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

std::string head_of(const std::vector<Header>& headers, std::string_view reply_to = {}) {
  Buffer out;
  write_stored_head(out, {.command = Command::Send, .headers = headers}, reply_to);
  return std::string(out.view());
}

Message decoded(const std::vector<Header>& headers) {
  return codec().decode({.format = Format::Stomp, .head = head_of(headers), .body = "body"});
}

/// What follows the broker's own headers in a MESSAGE.
template <typename AnyMessage>
std::string delivered(const AnyMessage& message) {
  Buffer out;
  FrameWriter frame(out, Version::V12, "MESSAGE");
  out.clear();
  finish_message(frame, message);
  return std::string(out.view());
}

Field text_field(const char* name, std::string value) { return {name, {std::move(value)}}; }

TEST(StompCodec, StoredHeadNeverChanges) {
  EXPECT_EQ(head_of({{"destination", "q"}, {"k", "vv"}, {"receipt", "1"}, {"transaction", "t"}}),
            "\1\1k\2vv");
  EXPECT_EQ(head_of({{"content-length", "4"}, {"reply-to", "a"}}, "r"), "\0\10reply-to\1r"s);
}

TEST(StompCodec, ReadsRabbitMqsPropertyNames) {
  const Message expected{.message_id = "m",
                         .correlation_id = "c",
                         .reply_to = "r",
                         .content_type = "text/plain",
                         .content_encoding = "gzip",
                         .type = "t",
                         .user_id = "u",
                         .app_id = "a",
                         .persistent = true,
                         .priority = 7,
                         .time_to_live = 1500ms,
                         .timestamp = WallTime(1'700'000'000s),
                         .headers = {text_field("colour", "red")},
                         .body = "body"};
  EXPECT_EQ(decoded({{"amqp-message-id", "m"},
                     {"correlation-id", "c"},
                     {"reply-to", "/queue/r"},
                     {"content-type", "text/plain"},
                     {"content-encoding", "gzip"},
                     {"type", "t"},
                     {"user-id", "u"},
                     {"app-id", "a"},
                     {"persistent", "true"},
                     {"priority", "7"},
                     {"expiration", "1500"},
                     {"timestamp", "1700000000"},
                     {"colour", "red"},
                     {"content-length", "4"}}),
            expected);
}

TEST(StompCodec, ReadsArtemisTimes) {
  const Message message = decoded({{"expires", "1700000005123"}, {"timestamp", "1700000000123"}});
  EXPECT_EQ(message.timestamp, WallTime(1'700'000'000'123ms));
  EXPECT_EQ(message.time_to_live, 5s);
  EXPECT_FALSE(decoded({{"expires", "0"}, {"timestamp", "1700000000123"}}).time_to_live);
}

TEST(StompCodec, ReplyToIsAQueueName) {
  for (const char* text : {"r", "/queue/r", "/amq/queue/r", "/reply-queue/r"}) {
    EXPECT_EQ(decoded({{"reply-to", text}}).reply_to, "r") << text;
  }
}

TEST(StompCodec, ValueThatSuitsNoPropertyStaysAHeader) {
  const Message expected{
      .headers = {text_field("priority", "high"), text_field("reply-to", "/topic/t"),
                  text_field("expiration", "-1")},
      .body_kind = BodyKind::Text,
      .body = "body"};
  EXPECT_EQ(decoded({{"priority", "high"}, {"reply-to", "/topic/t"}, {"expiration", "-1"}}),
            expected);
}

TEST(StompCodec, FirstOfRepeatedHeadersCounts) {
  const Message message = decoded({{"type", "1"}, {"k", "1"}, {"type", "2"}, {"k", "2"}});
  EXPECT_EQ(message.type, "1");
  EXPECT_EQ(message.headers, Table{text_field("k", "1")});
}

TEST(StompCodec, DamagedHeadGivesOnlyTheBody) {
  for (const char* head : {"", "\1\4type\1t\77", "\1\4type"}) {
    EXPECT_EQ(codec().decode({.format = Format::Stomp, .head = head, .body = "body"}),
              Message{.body = "body"});
  }
}

TEST(StompCodec, OwnMessageKeepsItsHeadersButNotTheBrokers) {
  const std::string head = head_of({{"z", " 1"},
                                    {"message-id", "forged"},
                                    {"priority", "07"},
                                    {" ack", "forged"},
                                    {"subscription", "forged"},
                                    {"redelivered", "forged"},
                                    {"z", "2"}});
  EXPECT_EQ(delivered(RawMessage{.format = Format::Stomp, .head = head, .body = "text"}),
            "z: 1\npriority:07\nz:2\n\ntext\0"s);
}

TEST(StompCodec, NeutralMessageBecomesTextHeaders) {
  const Message message{.message_id = "m",
                        .reply_to = "r",
                        .persistent = false,
                        .priority = 3,
                        .time_to_live = 10ms,
                        .timestamp = WallTime(5s),
                        .headers = {{"count", {std::int32_t{-4}}},
                                    {"list", {Array{}}},
                                    text_field("priority", "shadow"),
                                    text_field("user-id", "forged"),
                                    text_field("destination", "forged"),
                                    text_field("content-length", "1")},
                        .body = "body"};
  EXPECT_EQ(delivered(message),
            "amqp-message-id:m\nreply-to:/reply-queue/r\npersistent:false\npriority:3\n"
            "expiration:10\ntimestamp:5\ncount:-4\ncontent-length:4\n\nbody\0"s);
}

TEST(StompCodec, TextHasALengthOnlyIfItHoldsANul) {
  const std::string with_nul = "a\0b"s;
  EXPECT_EQ(delivered(Message{.body_kind = BodyKind::Text, .body = "ab"}), "\nab\0"s);
  EXPECT_EQ(delivered(Message{.body_kind = BodyKind::Text, .body = with_nul}),
            "content-length:3\n\na\0b\0"s);
}

}  // namespace
}  // namespace koine::stomp::message_codec_test
