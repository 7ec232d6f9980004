#include <gtest/gtest.h>

#include "wire/amqp10/message_codec.h"
#include "wire/amqp10/reader.h"
#include "wire/amqp10/values.h"

namespace koine::amqp10::codec_test {
namespace {

using namespace std::string_literals;

std::optional<Value> value_in(const std::string& bytes) {
  return ValueReader().read(Item::of({bytes}));
}

TEST(Amqp10Frame, IsWholeOnlyWithItsLastByte) {
  Buffer out;
  const std::size_t start = begin_frame(out, 7, Transfer{.handle = 300, .more = true});
  out.append("payload");
  finish_frame(out, start);
  for (std::size_t size = 0; size < out.size(); ++size) {
    EXPECT_TRUE(std::holds_alternative<NeedMore>(parse_frame(out.view().substr(0, size), 512)));
  }
  const auto frame = std::get<Frame>(parse_frame(out.view(), 512));
  EXPECT_EQ(frame.channel, 7);
  EXPECT_EQ(frame.payload, "payload");
  EXPECT_EQ(read_as<Transfer>(frame.performative)->handle, 300U);
  EXPECT_TRUE(
      std::holds_alternative<Malformed>(parse_frame(out.view().substr(0, 8), out.size() - 1)));
}

TEST(Amqp10Composite, KeepsItsDefaultsForFieldsThatAreLeftOut) {
  const std::string bytes =
      "\0\xa3\x0e"
      "amqp:open:list\xc0\5\2\xa1\1c\x40"s;
  const auto open = read_as<Open>(Item::of({bytes}));
  EXPECT_EQ(open->container_id, "c");
  EXPECT_EQ(open->max_frame_size, UINT32_MAX);
}

TEST(Amqp10Composite, RefusesANumberThatDoesNotFit) {
  const std::string bytes = "\0\x53\x11\xc0\6\1\x70\0\1\0\0"s;
  EXPECT_FALSE(read_as<Begin>(Item::of({bytes})));
}

TEST(Amqp10Value, ComesBackWithItsType) {
  const Value all{Array{{},
                        {true},
                        {std::int8_t{-1}},
                        {std::uint8_t{255}},
                        {std::int16_t{-2}},
                        {std::uint16_t{2}},
                        {-3},
                        {3U},
                        {300U},
                        {std::int64_t{-4}},
                        {UINT64_MAX},
                        {0.5F},
                        {0.25},
                        {WallTime(Millis(5))},
                        {std::string(300, 's')},
                        {Binary{"\xff"}},
                        {Table{{"k", {Array{}}}}}}};
  EXPECT_EQ(value_in(written([&all](Writer& writer) { put_value(writer, all); })), all);
}

TEST(Amqp10Value, AnArrayCannotCountMoreThanItPaysFor) {
  EXPECT_EQ(value_in("\xe0\2\3\x41"s), (Value{Array{{true}, {true}, {true}}}));
  EXPECT_EQ(value_in("\xf0\0\0\0\5\xff\xff\xff\xff\x40"s), Value{Array{}});
}

TEST(Amqp10Value, NestingIsCutOff) {
  std::string bytes = encode(1);
  for (int depth = 0; depth < 1000; ++depth) {
    bytes = written([&bytes](Writer& writer) { writer.list([&] { writer.put(Encoded{bytes}); }); });
  }
  const Value value = value_in(bytes).value();
  int depth = 0;
  for (const Array* inner = value.get_if<Array>(); inner != nullptr; ++depth) {
    inner = inner->empty() ? nullptr : inner->front().get_if<Array>();
  }
  EXPECT_LT(depth, value_depth_max);
}

TEST(Amqp10Message, EachStyleReadsBackAsItWasWritten) {
  const Message message{.message_id = "urn:uuid:123e4567-e89b-12d3-a456-426614174000",
                        .correlation_id = "c",
                        .reply_to = "a/b",
                        .content_type = "text/plain",
                        .type = "t",
                        .user_id = "u",
                        .app_id = "a",
                        .persistent = false,
                        .priority = 9,
                        .time_to_live = Millis(5),
                        .timestamp = WallTime(Millis(6)),
                        .headers = {{"n", {1}}, {"x-list", {Array{{2}}}}},
                        .body = "body"};
  for (const Style style : {Style::Artemis, Style::RabbitMq, Style::ServiceBus}) {
    Buffer head;
    write_head(head, message, style);
    EXPECT_TRUE(codec().decode({.head = head.view(), .body = "body"}) == message);
    EXPECT_EQ(std::get<std::int64_t>(codec().find_header({.head = head.view()}, "n").data), 1);
  }
}

TEST(Amqp10Message, TextIsAStringOnlyForArtemis) {
  for (const Style style : {Style::Artemis, Style::RabbitMq, Style::ServiceBus}) {
    Buffer head;
    write_head(head, {.body_kind = BodyKind::Text, .body = "text"}, style);
    EXPECT_EQ(Sections::of(head.view()).body_code,
              style == Style::Artemis ? Code::String8 : Code::Binary8);
  }
}

}  // namespace
}  // namespace koine::amqp10::codec_test
