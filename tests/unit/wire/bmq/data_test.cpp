#include "wire/bmq/data.h"

#include <gtest/gtest.h>

#include "unit/wire/bmq/hex.h"
#include "wire/bmq/message_codec.h"
#include "wire/bmq/receipts.h"

namespace koine::bmq::data_test {
namespace {

using namespace std::string_literals;

const Guid guid = *parse_guid("400000000002fac11f098b1b47064911");
const Table x_is_one{{"x", {std::int32_t{1}}}};
const Table every_type{{"flag", {true}},
                       {"char", {std::int8_t{-1}}},
                       {"short", {std::int16_t{-300}}},
                       {"int", {std::int32_t{70'000}}},
                       {"long", {std::int64_t{1} << 40}},
                       {"empty", {""s}},
                       {"text", {"é"s}},
                       {"bytes", {Binary{"\0\xff"s}}}};
const std::string put_event = from_hex(
    "00000048 42020000 30000010 00000009 00000000 40000000 0002fac1 1f098b1b 47064911 9c908381"
    "00010000 1b000005 00011000 00000001 78000000 01030303 616c6963 65030303");

std::string area_of(const Table& table, PropertyStyle style = PropertyStyle::New) {
  Buffer out;
  write_properties(out, table, style);
  return std::string(out.view());
}

Table through_the_wire(const Table& table) {
  const std::string area = area_of(table);
  return Properties::parse(area, PropertyStyle::New)->to_table();
}

TEST(BmqData, PutMatchesItsVector) {
  const std::string area = area_of(x_is_one);
  Buffer out;
  write_event(out, EventType::Put, [&] {
    write_put(out, {.guid = guid, .wants_ack = true, .properties = area, .payload = "alice"});
  });
  EXPECT_EQ(out.view(), put_event);

  const DataMessage put = *parse_put(whole_event(put_event).body);
  Decompressor decompressor;
  const Content content = *unpack(put, decompressor, 5);
  EXPECT_TRUE(put.wants_ack);
  EXPECT_EQ(put.guid, guid);
  EXPECT_EQ(content.properties.to_table(), x_is_one);
  EXPECT_EQ(content.payload, "alice");
  EXPECT_EQ(unpack(put, decompressor, 4).error(), ContentError::TooLarge);
}

TEST(BmqData, PushMatchesItsVector) {
  const std::string area = area_of(x_is_one);
  Buffer out;
  write_event(out, EventType::Push, [&] {
    write_push(out, {.guid = guid, .subscription_id = 1, .properties = area, .payload = "alice"});
  });
  EXPECT_EQ(out.view(),
            from_hex("0000004c 44020000 20000011 00000208 00000000 40000000 0002fac1 1f098b1b"
                     "47064911 00010000 04000002 00000001 1b000005 00011000 00000001 78000000"
                     "01030303 616c6963 65030303"));
  const DataMessage push = *parse_push(whole_event(out.view()).body);
  EXPECT_EQ(push.style, PropertyStyle::New);
  EXPECT_EQ(parse_subscription_ids(push.options), std::vector<std::uint32_t>{1});
}

TEST(BmqData, ReadsEveryFormOfSubscriptionIds) {
  using Ids = std::vector<std::uint32_t>;
  EXPECT_EQ(parse_subscription_ids(from_hex("0c400005 00000007 80000000 00000009 80000000")),
            (Ids{7, 9}));
  EXPECT_EQ(parse_subscription_ids(from_hex("0e000080")), Ids{0});
  EXPECT_EQ(parse_subscription_ids(""), Ids{0});
  EXPECT_FALSE(parse_subscription_ids(from_hex("04000003 00000001")));
}

TEST(BmqData, AckAndConfirmMatchTheirVectors) {
  const std::string entries = "16000000 00000000 40000000 0002fac1 1f098b1b 47064911 00000000";
  Buffer out;
  write_acks(out, std::array{Ack{.guid = guid}});
  write_confirms(out, std::array{Confirm{.guid = guid}});
  EXPECT_EQ(out.view(), from_hex("00000024 45020000" + entries + "00000024 43020000" + entries));

  const std::vector<Ack> acks{{AckStatus::LimitBytes, 0xabcdef, guid, 3}, {}};
  out.clear();
  write_acks(out, acks);
  std::vector<Ack> read;
  const auto keep = [&](ByteView entry) { read.push_back(parse_ack(entry)); };
  EXPECT_TRUE(for_each_entry(whole_event(out.view()).body, keep));
  EXPECT_FALSE(for_each_entry(from_hex(entries + "00"), keep));
  EXPECT_EQ(read, acks);
}

TEST(BmqData, EveryCutIsRefused) {
  const ByteView put = whole_event(put_event).body;
  for (std::size_t size = 0; size < put.size(); ++size) {
    EXPECT_FALSE(parse_put(put.substr(0, size))) << size;
  }
  const std::string area = area_of(every_type);
  for (std::size_t size = 0; size < area.size(); ++size) {
    EXPECT_FALSE(Properties::parse(area.substr(0, size), PropertyStyle::New)) << size;
  }
}

TEST(BmqData, BothStylesSurviveCompression) {
  const std::string payload(200'000, 'a');
  for (const PropertyStyle style : {PropertyStyle::Old, PropertyStyle::New}) {
    const std::string area = area_of(every_type, style);
    Buffer out;
    write_put(out, {0, guid, false, Compression::Zlib, style, area, payload});
    EXPECT_LT(out.size(), kibibyte);
    Decompressor decompressor;
    DataMessage put = *parse_put(out.view());
    const Content content = *unpack(put, decompressor, payload.size());
    EXPECT_EQ(content.payload, payload);
    EXPECT_EQ(content.properties.to_table(), every_type);
    Buffer restyled;
    content.properties.write(restyled, PropertyStyle::New);
    EXPECT_EQ(restyled.view(), area_of(every_type));
    EXPECT_EQ(unpack(put, decompressor, payload.size() - 1).error(), ContentError::TooLarge);
    put.content.remove_suffix(1);
    EXPECT_EQ(unpack(put, decompressor, payload.size()).error(), ContentError::Damaged);
  }
}

TEST(BmqData, InflatingStopsAtTheLimit) {
  Buffer bomb;
  deflate_to(bomb, std::string(mebibyte, '\0'));
  Decompressor decompressor;
  EXPECT_EQ(decompressor.expand(Packing::Zlib, bomb.view(), 100).error(), ContentError::TooLarge);
  EXPECT_EQ(decompressor.total_size(), 101);
}

TEST(BmqProperties, OtherValuesWidenOrBecomeTextOrAreLeftOut) {
  const Table given{{"u8", {std::uint8_t{200}}},
                    {"u32", {std::uint32_t{7}}},
                    {"real", {1.5}},
                    {"latin", {"\xe9"s}},
                    {"u8", {true}},
                    {"null", {}},
                    {"list", {Array{}}},
                    {"_name", {true}}};
  const Table shown{{"u8", {std::int16_t{200}}},
                    {"u32", {std::int64_t{7}}},
                    {"real", {"1.5"s}},
                    {"latin", {Binary{"\xe9"}}}};
  EXPECT_EQ(through_the_wire(given), shown);
  Table many;
  for (int number = 0; number < 300; ++number) many.push_back({std::to_string(number), {true}});
  EXPECT_EQ(through_the_wire(many).size(), property_count_max);
}

TEST(BmqCodec, ShowsPropertiesAsHeadersAndToFilters) {
  Table table = every_type;
  table.push_back({"content_type", {"text/plain"s}});
  const std::string head = std::string(bytes_of(guid)) + area_of(table);
  const RawMessage raw{.format = Format::Bmq, .head = head, .body = "alice"};
  const Message message = codec().decode(raw);
  EXPECT_EQ(message.message_id, "400000000002FAC11F098B1B47064911");
  EXPECT_EQ(message.content_type, "text/plain");
  EXPECT_EQ(message.headers, table);
  EXPECT_EQ(std::get<std::int64_t>(codec().find_header(raw, "short").data), -300);
  EXPECT_EQ(std::get<std::string_view>(codec().find_header(raw, "text").data), "é");
  EXPECT_TRUE(std::get<bool>(codec().find_header(raw, "flag").data));
  EXPECT_TRUE(std::holds_alternative<Property::Opaque>(codec().find_header(raw, "bytes").data));
  EXPECT_TRUE(std::holds_alternative<Property::Missing>(codec().find_header(raw, "none").data));
  EXPECT_EQ(codec().decode({.head = "short", .body = "alice"}), Message{.body = "alice"});
}

TEST(BmqGuid, HoldsVersionCounterTimeAndClient) {
  GuidGenerator generator(0x8b1b'4706'4911);
  EXPECT_EQ(generator.next(Duration(0x02'fac1'1f09)), guid);
  EXPECT_EQ(to_hex(generator.next({})), "40000100000000000000" + generator.client_id());
  EXPECT_EQ(to_hex(derive_guid(5, 9)), "80000000000000050000000000000009");
  EXPECT_FALSE(parse_guid(std::string(32, 'g')));
}

}  // namespace
}  // namespace koine::bmq::data_test
