#include "doors/amqp09/door.h"
#include "doors/bmq/door.h"
#include "doors/redis/door.h"
#include "doors/stomp/door.h"
#include "fuzz/client.h"
#include "fuzz/target.h"
#include "support/test_broker.h"
#include "wire/amqp09/content.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/method_codec.h"
#include "wire/amqp10/message_codec.h"
#include "wire/bmq/control_codec.h"
#include "wire/bmq/data.h"
#include "wire/bmq/message_codec.h"
#include "wire/bmq/receipts.h"
#include "wire/kafka/message_codec.h"
#include "wire/pulsar/message_codec.h"
#include "wire/resp/message_codec.h"
#include "wire/sqs/message_codec.h"
#include "wire/stomp/message_codec.h"

namespace koine::fuzz {

void converse(const OpenDoor& open_door, ByteView input, DoorLimits limits) {
  test::TestBroker broker({.segment_size = 64 * kibibyte,
                           .host = {.name = "/", .builtin_exchanges = amqp09::builtin_exchanges()},
                           .door_limits = limits});
  broker.codecs().add(amqp09::codec());
  broker.codecs().add(amqp10::codec());
  broker.codecs().add(bmq::codec());
  broker.codecs().add(kafka::codec());
  broker.codecs().add(pulsar::codec());
  broker.codecs().add(resp::codec());
  broker.codecs().add(sqs::codec());
  broker.codecs().add(stomp::codec());
  KOINE_CHECK(static_cast<bool>(broker.start()));
  Client client(broker.gate(), open_door, input);
  broker.attach(client);
  // Long enough for expiry, delays and heartbeats to fall due.
  broker.advance(std::chrono::seconds(3));
  broker.kill();
  // Nothing that a client says may leave a store that does not open.
  KOINE_CHECK(static_cast<bool>(broker.start()));
}

namespace {

using namespace std::string_literals;

std::string amqp_conversation(const Table& queue_arguments) {
  using namespace amqp09;
  Buffer out;
  out.append(protocol_header);
  write_method(out, 0, ConnectionStartOk{{}, "PLAIN", {"\0a\0b"s}, "en_US"});
  write_method(out, 0, ConnectionTuneOk{.channel_max = 8, .frame_max = frame_size_min});
  write_method(out, 0, ConnectionOpen{"/"});
  write_method(out, 1, ChannelOpen{});
  write_method(out, 1, ConfirmSelect{});
  const std::string arguments = encode_table(queue_arguments);
  write_method(out, 1, QueueDeclare{.queue = "q", .durable = true, .arguments = {arguments}});
  write_method(out, 1, QueueBind{.queue = "q", .exchange = "amq.topic", .routing_key = "a.#"});
  write_method(out, 1, BasicQos{.prefetch_count = 2});
  write_method(out, 1, BasicConsume{.queue = "q"});
  write_method(out, 1, BasicPublish{.exchange = "amq.topic", .routing_key = "a.b"});
  write_content(out, 1, "\0\0"s, std::string(200, 'x'), frame_size_min);
  write_method(out, 1, BasicAck{.multiple = true});
  return std::string(out.view());
}

/// No fuzzer would guess the names of the arguments.
std::vector<std::string> amqp_seeds() {
  const Value two{std::int32_t{2}};
  const std::string plain = amqp_conversation({{"x-max-length", two}});
  return {plain, "AMQP\1\1\0\11"s + plain.substr(amqp09::protocol_header.size()),
          amqp_conversation({{"x-message-ttl", two},
                             {"x-max-priority", two},
                             {"x-dead-letter-exchange", {"amq.topic"s}}}),
          amqp_conversation({{"x-queue-type", {"quorum"s}}, {"x-delivery-limit", two}}),
          amqp_conversation({{"x-queue-type", {"stream"s}}, {"x-max-age", {"1s"s}}})};
}

void converse_in_bmq(ByteView input) {
  bmq::Commons commons({});
  converse([&](Gate& gate, Link& link) { return bmq::open_door(gate, link, commons); }, input);
}

std::string bmq_conversation(const std::string& uri, const bmq::SubIdInfo& sub = {}) {
  constexpr bmq::Encoding ber = bmq::Encoding::Ber;
  const bmq::Guid guid = bmq::derive_guid(1, 1);
  const bmq::HandleParameters handle{.uri = uri, .sub_id_info = sub, .flags = 14};
  const bmq::StreamSubscription subscription{1, {{}, "x > 0"}, {{9, 9999, 0, 1}}};
  Buffer properties;
  bmq::write_properties(properties, {{"x", {std::int32_t{1}}}}, bmq::PropertyStyle::New);
  Buffer out;
  bmq::write_negotiation(out, ber, bmq::ClientIdentity{.guid_info = {"1"}});
  bmq::write_control(out, ber, {1, bmq::OpenQueue{handle}});
  bmq::write_control(out, ber, {2, bmq::ConfigureStream{0, {sub.app_id, {subscription}}}});
  bmq::write_event(out, bmq::EventType::Put, [&] {
    bmq::write_put(out, {0, guid, true, bmq::Compression::Zlib, bmq::PropertyStyle::New,
                         properties.view(), std::string(2 * kibibyte, 'x')});
  });
  bmq::write_control(out, ber, {3, bmq::ConfigureQueueStream{0, {sub, {1, 1, 1, 1}}}});
  bmq::write_confirms(out, std::array{bmq::Confirm{0, guid, sub.sub_id}});
  bmq::write_control(out, ber, {4, bmq::CloseQueue{handle, true}});
  bmq::write_control(out, ber, {5, bmq::Disconnect{}});
  return std::string(out.view());
}

void converse_in_redis(ByteView input) {
  redis::Commons commons;
  converse([&](Gate& gate, Link& link) { return redis::open_door(gate, link, commons); }, input,
           {.message_size = 16 * kibibyte, .script_time = Millis(50)});
}

/// Inline, so that a mutation need not keep any length right. They share their keys, so that a
/// mixture of two meets the wrong type.
std::vector<std::string> redis_seeds() {
  std::vector<std::string> seeds;
  for (const char* commands : {
           "SET a 1 EX 1 NX GET;INCRBY a 5;INCRBYFLOAT a 1.5;APPEND a x;SETRANGE a 9 y;"
           "GETRANGE a 0 -1;GETEX a PERSIST;MSETNX b 1 c 2;MGET a b;GETDEL b;SETBIT a 99 1;"
           "BITCOUNT a 1 -1 BIT;BITFIELD a OVERFLOW SAT INCRBY i7 #3 99 SET u63 1 -1;",
           "HELLO 3 SETNAME n;HSET a f 1 g 2;HINCRBY a f 3;HINCRBYFLOAT a g 1e3;HGETALL a;"
           "HSCAN a 0 MATCH [f-g]* COUNT 1;HRANDFIELD a -3 WITHVALUES;COPY a b REPLACE;HDEL a f g;",
           "SADD a 1 2 x;SADD b 2;SMOVE a b x;SINTERSTORE a a b;SDIFF b a;SINTERCARD 2 a b LIMIT 1;"
           "SPOP b 1;ZUNIONSTORE c 2 a b WEIGHTS 2 inf AGGREGATE MIN;MOVE c 1;RANDOMKEY;",
           "ZADD a GT CH 1 x 2 y -inf z;ZINCRBY a 1 x;ZRANGE a (3 -inf BYSCORE REV LIMIT 1 2;"
           "ZRANGESTORE b a [x + BYLEX;ZREMRANGEBYRANK a 0 0;ZMPOP 2 a b MAX COUNT 2;ZSCAN b 0;"
           "ZRANK b x;RENAME b a;BZPOPMIN c a 1;BZPOPMAX c 0.1;",
           "XADD a MAXLEN ~ 1 LIMIT 5 1-* f v;XADD a MINID 1 * f v;XREVRANGE a + (0-1 COUNT 2;"
           "XDEL a 1-0;XTRIM a MAXLEN 0;COPY a b DB 2;XREAD COUNT 1 BLOCK 5 STREAMS a b $ 0;",
           "RPUSH a x y z;LPUSH a w;LINSERT a AFTER x v;LSET a -1 u;LMOVE a b LEFT RIGHT;COPY a c;"
           "LPOS a y RANK -1;LREM a 1 x;LTRIM a 1 -1;PEXPIRE a 9 LT;RENAME b a;MOVE c 1;"
           "SCAN 0 TYPE list;KEYS *;BLMPOP 1 2 b a RIGHT COUNT 2;BRPOP b 1;",
           "WATCH a;MULTI;SELECT 1;EVAL \"return redis.call('LPUSH',KEYS[1],1)\" 1 a;DBSIZE;"
           "FLUSHALL;EXEC;INFO;CONFIG GET *;COMMAND INFO get;CLIENT LIST;AUTH u p;HELLO 3;"
           "SUBSCRIBE a;PSUBSCRIBE ?;PUBLISH a x;PUBSUB CHANNELS;RESET;CLIENT KILL SKIPME no;",
       }) {
    std::ranges::replace(seeds.emplace_back(commands), ';', '\n');
  }
  return seeds;
}

}  // namespace

std::vector<Target> door_targets() {
  return {{"amqp_door", [](ByteView input) { converse(amqp09::open_door, input); }, amqp_seeds()},
          {"bmq_door",
           converse_in_bmq,
           {bmq_conversation("bmq://koine/q"), bmq_conversation("bmq://bmq.test.mem.broadcast/q"),
            bmq_conversation("bmq://bmq.test.mem.fanout/q?id=foo", {1, "foo"})}},
          {"redis_door", converse_in_redis, redis_seeds()},
          {"stomp_door",
           [](ByteView input) { converse(stomp::open_door, input); },
           {"CONNECT\naccept-version:1.2\n\n\0"
            "SUBSCRIBE\nid:1\ndestination:/queue/q\nack:client\n\n\0"
            "BEGIN\ntransaction:t\n\n\0"
            "SEND\ndestination:/queue/q\ntransaction:t\nreply-to:/temp-queue/r\n\nhello\0"
            "COMMIT\ntransaction:t\nreceipt:1\n\n\0"
            "SEND\ndestination:/topic/a.b\npriority:3\n\nhello\0"
            "SEND\ndestination:/queue/r\nexpiration:500\nAMQ_SCHEDULED_DELAY:500\n\nhello\0"
            "UNSUBSCRIBE\nid:1\n\n\0"
            "DISCONNECT\nreceipt:2\n\n\0"s}}};
}

}  // namespace koine::fuzz
