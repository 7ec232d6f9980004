#include <fmt/core.h>

#include "admin/door.h"
#include "base/byte_reader.h"
#include "doors/amqp09/door.h"
#include "doors/pulsar/web/door.h"
#include "fuzz/client.h"
#include "fuzz/target.h"
#include "support/pulsar_frames.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/properties.h"
#include "wire/http/writer.h"
#include "wire/pulsar/message_codec.h"
#include "wire/websocket/decoder.h"

namespace koine::fuzz {
namespace {

using namespace std::string_literals;
using test::pulsar_frame;
using test::pulsar_send;
using test::websocket_frame;

/// What is taken in must be stored in a sound form, and suit AMQP.
void fuzz_pulsar_message(ByteView input) {
  const std::optional<pulsar::Frame> frame = pulsar::parse_frame(input);
  const auto content = pulsar::parse_content(frame ? frame->rest : input);
  pulsar::Metadata metadata;
  pulsar::Unpacker unpacker;
  if (!content || !pulsar::decode(content->metadata, metadata) ||
      !unpacker.unpack(metadata, content->payload, 8 * kibibyte))
    return;
  ByteReader heads(unpacker.heads());
  for (const pulsar::Unpacker::Single& single : unpacker.singles()) {
    const RawMessage raw{
        .format = Format::Pulsar, .head = heads.take(single.head_size), .body = single.body};
    KOINE_CHECK(pulsar::is_sound_head(raw.head));
    const Message message = pulsar::codec().decode(raw);
    for (const Field& header : message.headers) {
      KOINE_CHECK(pulsar::codec().find_header(raw, header.name).data.index() != 0);
    }
    Buffer shown;
    amqp09::write_head(shown, message);
    KOINE_CHECK(amqp09::parse_properties(shown.view()).has_value());
  }
  KOINE_CHECK(heads.ok() && heads.at_end());
}

std::vector<std::string> pulsar_sends() {
  return {pulsar_send({1, 0},
                      {.properties = {{"type", "a"}},
                       .partition_key = "YQ==",
                       .is_key_base64 = true,
                       .deliver_at = 1},
                      "one"),
          pulsar_send({1, 1}, {.batch_size = 2}, test::pulsar_batch({"two", "three"})),
          pulsar_send({1, 3}, {.compression = pulsar::Compression::Snappy, .uncompressed_size = 1},
                      "\1\0a"s),
          pulsar_send({1, 4}, {.uuid = "u", .chunk_count = 2, .chunk_index = 0}, "first"),
          pulsar_send({1, 4}, {.uuid = "u", .chunk_count = 2, .chunk_index = 1}, "last")};
}

std::vector<std::string> pulsar_message_seeds() {
  std::vector<std::string> seeds;
  for (const std::string& frame : pulsar_sends()) seeds.push_back(frame.substr(4));
  return seeds;
}

void converse_in_pulsar(ByteView input) {
  pulsar::Commons commons;
  converse([&](Gate& gate, Link& link) { return pulsar::open_door(gate, link, commons); }, input,
           {.message_size = 16 * kibibyte});
}

/// That of the first queue of a host that has the built-in exchanges.
const std::int64_t first_ledger = (std::ssize(amqp09::builtin_exchanges()) + 1) * 10'000;

std::vector<std::string> pulsar_door_seeds() {
  using namespace pulsar;
  const Schema schema{"s", "{}", 2};
  std::string sent =
      pulsar_frame(Connect{.version = 20}) +
      pulsar_frame(OpenProducer{"t", 1, 1, "p", schema, true, AccessMode::Exclusive});
  for (const std::string& frame : pulsar_sends()) sent += frame;
  std::vector<std::string> seeds{
      sent + pulsar_frame(AskPartitions{"t"}) + pulsar_frame(Lookup{"t"}) +
      pulsar_frame(AskTopics{1, "public/default"}) + pulsar_frame(AskSchema{1, "t"}) +
      pulsar_frame(AddSchema{1, "t", schema}) + pulsar_frame(Ping()) +
      pulsar_frame(
          OpenProducer{.topic = "t", .producer_id = 2, .mode = AccessMode::WaitForExclusive}) +
      pulsar_frame(CloseProducer{1})};
  for (const SubscriptionType kind : {SubscriptionType::Failover, SubscriptionType::KeyShared}) {
    const auto subscribe = [kind](std::uint64_t id) {
      return pulsar_frame(Subscribe{"t", "s", kind, id, 1, "c", 0,
                                    kind == SubscriptionType::Failover, MessageId{first_ledger, 1},
                                    std::nullopt, true}) +
             pulsar_frame(Flow{id, 2});
    };
    seeds.push_back(sent + subscribe(1) + subscribe(2) +
                    pulsar_frame(Ack{1, false, {{first_ledger, 1}}, std::nullopt, 1}) +
                    pulsar_frame(Redeliver{1, {{first_ledger, 0}}}) + pulsar_frame(AskLastId{1}) +
                    pulsar_frame(AskConsumerStats{1, 1}) +
                    pulsar_frame(Seek{1, 1, std::nullopt, 0}) + subscribe(1) +
                    pulsar_frame(CloseConsumer{2}) + pulsar_frame(Unsubscribe{1}));
  }
  return seeds;
}

void fuzz_websocket(ByteView input) {
  constexpr std::size_t size_max = 200;
  const auto messages_of = [&](std::size_t piece_size) {
    websocket::Decoder decoder(size_max);
    std::vector<std::string> messages;
    for (std::size_t at = 0; at < input.size(); at += piece_size)
      decoder.feed(input.substr(at, piece_size));
    while (const std::optional<ByteView> message = decoder.front()) {
      KOINE_CHECK(message->size() <= size_max);
      messages.emplace_back(*message);
      decoder.consume(message->size());
    }
    return messages;
  };
  KOINE_CHECK(messages_of(3) == messages_of(input.size()));
}

/// Each line is `METHOD TARGET BODY`, until one asks for a WebSocket. Each after that is a message.
std::string web_conversation(ByteView input) {
  Buffer out;
  bool is_upgraded = false;
  while (!input.empty()) {
    ByteView line = input.substr(0, std::min(input.find('\n'), 4 * kibibyte));
    input.remove_prefix(std::min(line.size() + 1, input.size()));
    if (is_upgraded) {
      out.append(websocket_frame(0x82, line));
      continue;
    }
    const auto take_word = [&line] {
      const ByteView word = line.substr(0, line.find(' '));
      line.remove_prefix(std::min(word.size() + 1, line.size()));
      return word;
    };
    const ByteView method = take_word();
    const ByteView target = take_word();
    http::Writer request(out, method, target);
    is_upgraded = target.starts_with("/ws");
    if (is_upgraded) {
      request.add("Upgrade", "websocket");
      request.add("Connection", "Upgrade");
      request.add("Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==");
      request.add("Sec-WebSocket-Version", "13");
    }
    request.finish({line});
  }
  return std::string(out.view());
}

void converse_on_the_web(ByteView input) {
  pulsar::Commons commons;
  converse([&](Gate& gate, Link& link) { return pulsar::open_web_door(gate, link, commons); },
           web_conversation(input), {.message_size = 16 * kibibyte});
}

std::vector<std::string> web_seeds() {
  const std::string topic = "persistent/public/default/t";
  return {
      fmt::format("PUT /admin/v2/{0}/partitions 2\nPOST /admin/v2/{0}/partitions 3\nPUT "
                  "/admin/v2/{0}/subscription/s {{\"ledgerId\":-1}}\n"
                  "GET /admin/v2/{0}/partitioned-stats\nGET /lookup/v2/topic/{0}\nGET "
                  "/admin/v2/persistent/public/default\nGET /admin/v2/tenants\n"
                  "DELETE /admin/v2/{0}/subscription/s\nDELETE /admin/v2/{0}?force=true\n",
                  topic),
      fmt::format(
          "GET /ws/v2/producer/{}?producerName=p\n"
          R"({{"payload":"YQ==","properties":{{"a":"b","n":1}},"key":"k","context":"1","deliverAfterMs":5,"eventTime":"7"}})",
          topic),
      fmt::format("GET "
                  "/ws/v2/consumer/{}/"
                  "s?subscriptionType=Shared&pullMode=true&maxRedeliverCount=1&ackTimeoutMillis=9\n"
                  R"({{"type":"permit","permitMessages":1}})"
                  "\n"
                  R"({{"type":"negativeAcknowledge","messageId":"CAAQAw=="}})"
                  "\n"
                  R"({{"messageId":"CAAQAw=="}})"
                  "\n"
                  R"({{"type":"isEndOfTopic"}})",
                  topic),
      fmt::format("GET /ws/v2/reader/{}?messageId=CAAQAw==\n", topic)};
}

void converse_in_stomp_over_websocket(ByteView input) {
  admin::Commons commons;
  converse([&](Gate& gate, Link& link) { return admin::open_door(gate, link, commons); },
           web_conversation("GET /ws").append(input));
}

}  // namespace

std::vector<Target> pulsar_targets() {
  const std::string stomp =
      websocket_frame(0x01, "CONNECT\n") + websocket_frame(0x89, "ping") +
      websocket_frame(0x80, "\n\0"s) +
      websocket_frame(0x81, "SUBSCRIBE\ndestination:q\n\n\0SEND\ndestination:q\n\nhello\0"s) +
      websocket_frame(0x88, "\x03\xe8");
  return {{"pulsar_messages", fuzz_pulsar_message, pulsar_message_seeds()},
          {"pulsar_door", converse_in_pulsar, pulsar_door_seeds()},
          {"pulsar_web_door", converse_on_the_web, web_seeds()},
          {"websocket_frames", fuzz_websocket, {stomp}},
          {"websocket_door", converse_in_stomp_over_websocket, {stomp}}};
}

}  // namespace koine::fuzz
