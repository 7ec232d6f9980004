#include "doors/kafka/door.h"
#include "fuzz/client.h"
#include "fuzz/target.h"
#include "support/kafka_frames.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/properties.h"
#include "wire/bmq/compression.h"
#include "wire/kafka/group_requests.h"
#include "wire/kafka/log_requests.h"
#include "wire/kafka/message_codec.h"
#include "wire/kafka/session_requests.h"

namespace koine::fuzz {
namespace {

using namespace std::string_literals;
using test::kafka_frame;

void fuzz_decompressor(ByteView input) {
  constexpr std::size_t size_max = 4 * kibibyte;
  Decompressor decompressor;
  for (const Packing packing : {Packing::Zlib, Packing::FlushedZlib, Packing::Gzip, Packing::Snappy,
                                Packing::Lz4Frame, Packing::Lz4Block, Packing::Zstd}) {
    const auto expanded = decompressor.expand(packing, input, size_max);
    KOINE_CHECK(!expanded || expanded->size() <= size_max);
  }
}

std::vector<std::string> decompressor_seeds() {
  Buffer zlib;
  bmq::deflate_to(zlib, std::string(100, 'a'));
  return {std::string(zlib.view()),
          "\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\x04\0\x43\xbe\xb7\xe8\x01\0\0\0"s,
          "\x82SNAPPY\0\0\0\0\1\0\0\0\1\0\0\0\3\1\0a"s,
          "\x04\x22\x4d\x18\x60\x40\x82\x01\0\0\x80\x61\0\0\0\0"s,
          "\x28\xb5\x2f\xfd\x20\x01\x09\0\0\x61"s};
}

std::string sample_batch(kafka::BatchOrigin origin = {}) {
  static const std::string headers = "\4\10type\2a\2b\1"s;
  return test::kafka_batch(
      {{5, false, "key", "value", headers}, {-1, false, std::nullopt, std::nullopt}}, origin);
}

/// What is taken in must come back the same from the store and from a fetch, and suit AMQP.
void check_record(const kafka::NumberedRecord& numbered) {
  const kafka::Record& record = numbered.record;
  Buffer head;
  kafka::write_stored_head(head, record);
  KOINE_CHECK(kafka::is_sound_head(head.view()));
  KOINE_CHECK(kafka::parse_stored(head.view(), record.value.value_or("")) == record);

  const std::string fetched = test::kafka_batch({record});
  ByteView rest = fetched;
  Decompressor decompressor;
  std::vector<kafka::NumberedRecord> again;
  KOINE_CHECK(
      static_cast<bool>(kafka::unpack(*kafka::take_batch(rest), decompressor, mebibyte, again)));
  KOINE_CHECK(rest.empty() && again.size() == 1 && again[0].record == record);

  Buffer shown;
  amqp09::write_head(shown, kafka::codec().decode({.format = Format::Kafka, .head = head.view()}));
  KOINE_CHECK(amqp09::parse_properties(shown.view()).has_value());
}

/// The first byte is the attributes and the second the count: no fuzzer would find a checksum.
void fuzz_kafka_records(ByteView input) {
  ByteView whole = input;
  std::ignore = kafka::take_batch(whole);
  ByteReader reader(input);
  const kafka::Batch batch{.attributes = reader.get<std::uint8_t>(),
                           .count = reader.get<std::int8_t>(),
                           .records = reader.rest()};
  Decompressor decompressor;
  std::vector<kafka::NumberedRecord> records;
  if (!kafka::unpack(batch, decompressor, 8 * kibibyte, records)) return;
  for (const kafka::NumberedRecord& record : records) check_record(record);
}

void fuzz_kafka_head(ByteView input) {
  const RawMessage raw{.format = Format::Kafka, .head = input};
  const Message message = kafka::codec().decode(raw);
  for (const Field& header : message.headers)
    std::ignore = kafka::codec().find_header(raw, header.name);
  Buffer headers;
  kafka::pack_headers_of(headers, message);
  KOINE_CHECK(kafka::are_sound_headers(headers.view()));
}

void converse_in_kafka(ByteView input) {
  kafka::Commons commons;
  converse([&](Gate& gate, Link& link) { return kafka::open_door(gate, link, commons); }, input);
}

std::vector<std::string> kafka_door_seeds() {
  using namespace kafka;
  const std::string batch = sample_batch({9, 0, 0});
  const std::string made =
      kafka_frame(CreateTopicsRequest{{{"t", 2, 1, {}, {{"retention.ms", "1000"}}}}}) +
      kafka_frame(ProduceRequest{.topics = {{"t", {{1, {batch}}}}}});
  const std::string subscription = "\0\0\0\0\0\1\0\1t"s;
  const MemberName member{"", "instance"};
  return {
      kafka_frame(SaslHandshakeRequest{"PLAIN"}) +
          kafka_frame(SaslAuthenticateRequest{{"\0a\0b"s}}) +
          kafka_frame(MetadataRequest{{{"u"}}}) + kafka_frame(InitProducerIdRequest{}) +
          kafka_frame(FindCoordinatorRequest{"g"}),
      made + kafka_frame(ListOffsetsRequest{{{"t", {{1, 3}}}}}) +
          kafka_frame(FetchRequest{0, 1, 999, {{"t", {{1, 0, 99}}}}}) +
          kafka_frame(DeleteRecordsRequest{{{"t", {{1, 1}}}}}) +
          kafka_frame(FetchRequest{9, 1, 999, {{"t", {{0, 0, 99}}}}}),
      made + kafka_frame(CreatePartitionsRequest{{{"t", 3}}}) +
          kafka_frame(DescribeConfigsRequest{{{{2, "t"}}}}) +
          kafka_frame(IncrementalAlterConfigsRequest{{{{2, "t"}, {{"retention.bytes", 0, "1"}}}}}) +
          kafka_frame(AlterConfigsRequest{{{{2, "t"}}}}) + kafka_frame(DeleteTopicsRequest{{"t"}}),
      made +
          kafka_frame(OffsetCommitRequest{.group = "g", .topics = {{"t", {{1, 2, "m"}, {1, 0}}}}}) +
          kafka_frame(OffsetFetchRequest{"g"}) + kafka_frame(ListGroupsRequest{}) +
          kafka_frame(DescribeGroupsRequest{{"g"}}) +
          kafka_frame(OffsetDeleteRequest{"g", {{"t", {0}}}}) +
          kafka_frame(DeleteGroupsRequest{{"g"}}),
      made +
          kafka_frame(
              JoinGroupRequest{"g", 6000, 0, member, "consumer", {{"range", {subscription}}}}) +
          kafka_frame(SyncGroupRequest{"g", 1, member}) +
          kafka_frame(HeartbeatRequest{"g", 1, member}) +
          kafka_frame(LeaveGroupRequest{"g", {{member}}}),
  };
}

}  // namespace

std::vector<Target> kafka_targets() {
  return {{"decompressor", fuzz_decompressor, decompressor_seeds()},
          {"kafka_records",
           fuzz_kafka_records,
           {sample_batch(), "\0\2"s + sample_batch().substr(kafka::batch_header_size)}},
          {"kafka_heads", fuzz_kafka_head, {"\0\0\0\0\0\0\0\0\5\2k\4\10type\2a\2b\1"s}},
          {"kafka_door", converse_in_kafka, kafka_door_seeds()}};
}

}  // namespace koine::fuzz
