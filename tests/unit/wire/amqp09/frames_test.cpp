// Frames, and the methods and content that they carry.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "wire/amqp09/content.h"
#include "wire/amqp09/method_codec.h"

namespace koine::amqp09::frames_test {
namespace {

using namespace std::string_literals;
using namespace std::string_view_literals;

constexpr ByteView ack_frame =
    "\x01\x01\x02\0\0\0\x0d"
    "\0\x3c\0\x50\0\0\0\0\0\0\x01\x07\x01"
    "\xce"sv;

Malformed::Kind fault_of(ByteView input) {
  return std::get<Malformed>(parse_frame(input, frame_size_min)).kind;
}

/// Consumes the whole frames at the front of `input`, and gives a copy of each payload.
std::vector<std::string> take_payloads(Buffer& input) {
  std::vector<std::string> payloads;
  while (true) {
    const auto parsed = parse_frame(input.view(), frame_size_min);
    if (std::holds_alternative<NeedMore>(parsed)) return payloads;
    payloads.emplace_back(std::get<Frame>(parsed).payload);
    input.consume(std::get<Frame>(parsed).size());
  }
}

template <typename Method>
std::string payload_of(const Method& method) {
  Buffer out;
  write_method(out, 1, method);
  return take_payloads(out).at(0);
}

TEST(Amqp09Frame, GivesTypeChannelAndPayloadAndLeavesWhatFollows) {
  const std::string input = std::string(ack_frame) + "more";
  const auto frame = std::get<Frame>(parse_frame(input, frame_size_min));
  EXPECT_EQ(frame.type, FrameType::Method);
  EXPECT_EQ(frame.channel, 0x0102);
  EXPECT_EQ(frame.payload, ack_frame.substr(7, 13));
  EXPECT_EQ(frame.size(), ack_frame.size());
}

TEST(Amqp09Frame, IsTheSameAtEverySplitPoint) {
  Buffer stream;
  stream.append(ack_frame);
  stream.append(heartbeat_frame);
  write_content(stream, 1, "\0\0"sv, "a body with \xce in it", frame_size_min);
  const std::string bytes(stream.view());
  const std::vector<std::string> whole = take_payloads(stream);
  ASSERT_EQ(whole.size(), 4);

  for (std::size_t split = 0; split <= bytes.size(); ++split) {
    Buffer input;
    input.append(bytes.substr(0, split));
    std::vector<std::string> payloads = take_payloads(input);
    input.append(bytes.substr(split));
    for (const std::string& payload : take_payloads(input)) payloads.push_back(payload);
    EXPECT_EQ(payloads, whole) << "split at " << split;
  }
}

TEST(Amqp09Frame, TooLargeIsKnownFromTheHeaderAlone) {
  EXPECT_TRUE(std::holds_alternative<NeedMore>(parse_frame("\x03\0\0\0\0\x0f\xf8"sv, 4096)));
  EXPECT_EQ(fault_of("\x03\0\0\0\0\x0f\xf9"sv), Malformed::Kind::TooLarge);
  EXPECT_EQ(fault_of("\x03\0\0\xff\xff\xff\xff"sv), Malformed::Kind::TooLarge);
}

TEST(Amqp09Frame, AnUnknownTypeOrAWrongEndIsMalformed) {
  for (const char type : {'\0', '\x09', 'A', '\xff'}) {
    EXPECT_EQ(fault_of(type + "\0\0\0\0\0\0\xce"s), Malformed::Kind::UnknownType);
  }
  EXPECT_EQ(fault_of("\x08\0\0\0\0\0\0\xcd"sv), Malformed::Kind::BadEnd);
}

TEST(Amqp09Method, IsWrittenAsAWholeFrame) {
  Buffer out;
  write_method(out, 0x0102, BasicAck{.delivery_tag = 0x0107, .multiple = true});
  EXPECT_EQ(out.view(), ack_frame);
}

TEST(Amqp09Method, NeighbouringFlagsShareAnOctetLowestBitFirst) {
  const ByteView wire = "\0\x32\0\x0a\0\0\x01q\x12\0\0\0\x03\x01kV"sv;
  EXPECT_EQ(payload_of(QueueDeclare{
                .queue = "q", .durable = true, .no_wait = true, .arguments = {"\x01kV"}}),
            wire);

  const QueueDeclare declare = parse_method<QueueDeclare>(wire).value();
  EXPECT_EQ(declare.queue, "q");
  EXPECT_TRUE(declare.durable && declare.no_wait);
  EXPECT_FALSE(declare.passive || declare.exclusive || declare.auto_delete);
  EXPECT_EQ(declare.arguments.fields, "\x01kV");
}

TEST(Amqp09Method, AFlagMayStandBetweenOtherFields) {
  EXPECT_EQ(payload_of(BasicDeliver{"t", 2, true, "x", "k"}),
            "\0\x3c\0\x3c\x01t\0\0\0\0\0\0\0\x02\x01\x01x\x01k"sv);
}

template <typename Method>
void expect_only_the_exact_payload_parses(const Method& method) {
  const std::string payload = payload_of(method);
  EXPECT_EQ(peek_method_id(payload), Method::id);
  EXPECT_EQ(payload_of(parse_method<Method>(payload).value()), payload);
  EXPECT_FALSE(parse_method<Method>(payload + '\0'));
  for (std::size_t size = 0; size < payload.size(); ++size) {
    EXPECT_FALSE(parse_method<Method>(payload.substr(0, size))) << "cut to " << size;
  }
}

TEST(Amqp09Method, ACutOrPaddedPayloadIsRefused) {
  expect_only_the_exact_payload_parses(
      ConnectionStartOk{{"\x01kV"}, "PLAIN", {"\0user\0secret"sv}, "en_US"});
  expect_only_the_exact_payload_parses(ConnectionTuneOk{2047, 131072, 60});
  expect_only_the_exact_payload_parses(ChannelClose{404, "NOT_FOUND", QueueDeclare::id});
  expect_only_the_exact_payload_parses(
      BasicPublish{.exchange = "x", .routing_key = std::string(255, 'k'), .mandatory = true});
  expect_only_the_exact_payload_parses(BasicNack{UINT64_MAX, false, true});
  expect_only_the_exact_payload_parses(TxCommit{});
}

TEST(Amqp09Method, AnotherMethodOrABadTableIsRefused) {
  EXPECT_FALSE(parse_method<TxRollback>(payload_of(TxCommit{})));
  EXPECT_FALSE(parse_method<QueueBind>(payload_of(QueueBind{.arguments = {"\x01k?"}})));
  EXPECT_EQ(peek_method_id("\0\x3c\0"sv), 0);
}

TEST(Amqp09Content, TheHeaderGivesClassSizeAndProperties) {
  const ByteView payload = "\0\x3c\0\0\0\0\0\x01\0\0\0\x02\x10\0\x02"sv;
  const ContentHeader header = parse_content_header(payload).value();
  EXPECT_EQ(header.class_id, basic_class);
  EXPECT_EQ(header.body_size, 0x1'0000'0002);
  EXPECT_EQ(header.properties, "\x10\0\x02"sv);
  EXPECT_EQ(header_frame_size(header.properties), payload.size() + frame_overhead);
  EXPECT_FALSE(parse_content_header(payload.substr(0, 11)));
}

TEST(Amqp09Content, ABodyTakesTheFewestFramesThatFit) {
  constexpr std::size_t piece = frame_size_min - frame_overhead;
  for (const std::size_t size : {std::size_t{0}, std::size_t{1}, piece, piece + 1, 3 * piece}) {
    std::string body(size, 0);
    for (std::size_t index = 0; index < size; ++index) body[index] = static_cast<char>(index % 251);
    Buffer out;
    write_content(out, 1, "\0\0"sv, body, frame_size_min);

    const std::vector<std::string> payloads = take_payloads(out);
    ASSERT_EQ(payloads.size(), 1 + ((size + piece - 1) / piece));
    EXPECT_EQ(parse_content_header(payloads[0]).value().body_size, size);
    std::string joined;
    for (std::size_t index = 1; index < payloads.size(); ++index) joined += payloads[index];
    EXPECT_EQ(joined, body);
  }
}

}  // namespace
}  // namespace koine::amqp09::frames_test
