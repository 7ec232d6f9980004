// A message's head: field tables, properties, and their neutral form.

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/properties.h"
#include "wire/amqp09/timestamp.h"

namespace koine::amqp09::head_test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using namespace std::string_view_literals;

struct Example {
  ByteView wire;
  Value value;
};

std::vector<Example> every_type() {
  return {
      {"V", {}},
      {"t\x01", {true}},
      {"b\xfe", {std::int8_t{-2}}},
      {"B\xfe", {std::uint8_t{254}}},
      {"s\xff\xfe", {std::int16_t{-2}}},
      {"u\xff\xfe", {std::uint16_t{0xfffe}}},
      {"I\xff\xff\xff\xfe", {std::int32_t{-2}}},
      {"i\xff\xff\xff\xfe", {std::uint32_t{0xffff'fffe}}},
      {"l\xff\xff\xff\xff\xff\xff\xff\xfe", {std::int64_t{-2}}},
      {"f\x3f\xc0\0\0"sv, {1.5F}},
      {"d\x3f\xf8\0\0\0\0\0\0"sv, {1.5}},
      {"D\x02\0\0\x01\x3a"sv, {Decimal{2, 314}}},
      {"T\0\0\0\0\0\0\0\x3c"sv, {WallTime(60s)}},
      {"S\0\0\0\x02hi"sv, {"hi"s}},
      {"x\0\0\0\x02\0\xff"sv, {Binary{"\0\xff"s}}},
      {"A\0\0\0\x03Vt\0"sv, {Array{Value{}, Value{false}}}},
      {"F\0\0\0\x03\x01kV"sv, {Table{{"k", {}}}}},
  };
}

std::string field(ByteView value) { return "\x01k" + std::string(value); }

/// A table of `depth` levels, of which all but the first are of `type`.
std::string nested(char type, int depth) {
  std::string items;
  for (int level = depth; level > 1; --level) {
    Buffer value;
    value.put(type);
    write_field(value, LongString{items});
    items = type == 'F' || level == 2 ? field(value.view()) : std::string(value.view());
  }
  return items;
}

std::string encode(const Properties& properties) {
  Buffer out;
  write_properties(out, properties);
  return std::string(out.view());
}

std::string head_of(const Message& message) {
  Buffer out;
  write_head(out, message);
  return std::string(out.view());
}

Message decode(ByteView head) {
  return codec().decode({.format = Format::Amqp09, .head = head, .body = "body"});
}

TEST(Amqp09Table, EveryTypeHasRabbitMqsLetterAndLayout) {
  for (const auto& [wire, value] : every_type()) {
    const Table table{{"k", value}};
    EXPECT_EQ(decode_table(field(wire)), table) << wire[0];
    EXPECT_EQ(encode_table(table), field(wire)) << wire[0];
  }
}

TEST(Amqp09Table, EveryCutFieldIsRefused) {
  for (const Example& example : every_type()) {
    const std::string whole = field(example.wire);
    for (std::size_t size = 1; size < whole.size(); ++size) {
      EXPECT_FALSE(decode_table(whole.substr(0, size))) << example.wire[0] << " cut to " << size;
    }
  }
}

TEST(Amqp09Table, AnUnknownTypeOrAValueBeyondItsContainerIsRefused) {
  EXPECT_FALSE(is_valid_table(field("?")));
  EXPECT_FALSE(is_valid_table(field("A\0\0\0\x01?"sv)));
  EXPECT_FALSE(is_valid_table(field("S\xff\xff\xff\xff")));
  EXPECT_FALSE(is_valid_table(field("A\0\0\0\x01t"sv) + field("V")));
}

TEST(Amqp09Table, OrderAndRepeatedNamesAreKept) {
  const Table table{{"z", {1}}, {"", {2}}, {"z", {3}}};
  EXPECT_EQ(decode_table(encode_table(table)), table);
  EXPECT_EQ(decode_table(""), Table{});
}

TEST(Amqp09Table, TablesAndArraysNestToTheLimitAndNoFurther) {
  for (const char type : {'F', 'A'}) {
    for (int depth = 1; depth <= value_depth_max; ++depth) {
      const std::string fields = nested(type, depth);
      EXPECT_EQ(encode_table(decode_table(fields).value()), fields);
    }
    EXPECT_FALSE(decode_table(nested(type, value_depth_max + 1)));
  }
}

TEST(Amqp09Table, ANameThatIsTooLongIsLeftOut) {
  const Field longest{std::string(255, 'n'), {true}};
  EXPECT_EQ(decode_table(encode_table({{std::string(256, 'n'), {true}}, longest})), Table{longest});
}

TEST(Amqp09Table, AnUnsignedNumberNeverTurnsNegative) {
  constexpr std::uint64_t largest = INT64_MAX;
  const Table given{{"fits", {largest}}, {"above", {largest + 1}}};
  const Table read{{"fits", {std::int64_t{INT64_MAX}}},
                   {"above", {std::string("9223372036854775808")}}};
  EXPECT_EQ(decode_table(encode_table(given)), read);
}

TEST(Amqp09Table, RemovingAFieldKeepsTheBytesOfTheOthers) {
  const std::string others = field("t\x02") + field("L\0\0\0\0\0\0\0\x01"sv);
  for (const Example& example : every_type()) {
    const std::string unwanted = "\x01x" + std::string(example.wire);
    EXPECT_EQ(without_field(unwanted + others + unwanted, "x"), others);
  }
}

TEST(Amqp09Table, WhatSurvivesDamageCanBeEncodedAndReadAgain) {
  std::string whole;
  for (const Example& example : every_type()) whole += field(example.wire);
  std::mt19937 random(1);
  int survivors = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    const std::optional<Table> table = decode_table(damaged);
    if (!table) continue;
    ++survivors;
    const std::string encoded = encode_table(*table);
    ASSERT_EQ(encode_table(decode_table(encoded).value()), encoded) << "round " << round;
  }
  EXPECT_GT(survivors, 1000);
}

TEST(Amqp09Timestamp, SaturatesAtBothEnds) {
  EXPECT_EQ(to_timestamp(from_timestamp(UINT64_MAX)), INT64_MAX / 1000);
  EXPECT_EQ(to_timestamp(WallTime(-5s)), 0);
  EXPECT_EQ(to_timestamp(WallTime(1999ms)), 1);
}

constexpr Properties all_properties{
    .content_type = "t",
    .content_encoding = "u",
    .headers = RawTable{"\x01kV"},
    .delivery_mode = 2,
    .priority = 9,
    .correlation_id = "v",
    .reply_to = "w",
    .expiration = "500",
    .message_id = "m",
    .timestamp = 60,
    .type = "x",
    .user_id = "y",
    .app_id = "z",
    .cluster_id = "",
};
constexpr ByteView all_properties_wire =
    "\xff\xfc\x01t\x01u\0\0\0\x03\x01kV\x02\x09\x01v\x01w\x03"
    "500\x01m\0\0\0\0\0\0\0\x3c\x01x\x01y\x01z\0"sv;

TEST(Amqp09Properties, FollowTheirFlagsInOrder) {
  EXPECT_EQ(encode(all_properties), all_properties_wire);
  EXPECT_EQ(encode({}), "\0\0"sv);
  EXPECT_EQ(encode({.delivery_mode = 2, .app_id = "z"}), "\x10\x08\x02\x01z");
  for (const ByteView wire : {all_properties_wire, "\0\0"sv, "\x10\x08\x02\x01z"sv}) {
    EXPECT_EQ(encode(parse_properties(wire).value()), wire);
  }
}

TEST(Amqp09Properties, ACutOrPaddedListAnUnknownFlagOrABadTableIsRefused) {
  for (std::size_t size = 0; size < all_properties_wire.size(); ++size) {
    EXPECT_FALSE(parse_properties(all_properties_wire.substr(0, size))) << "cut to " << size;
  }
  EXPECT_FALSE(parse_properties("\0\0\0"sv));
  EXPECT_FALSE(parse_properties("\0\x01"sv));
  EXPECT_FALSE(parse_properties("\0\x02"sv));
  EXPECT_FALSE(parse_properties(encode({.headers = RawTable{"\x01k?"}})));
}

TEST(Amqp09Codec, EachPropertyHasItsNeutralForm) {
  const Message message{.message_id = "m",
                        .correlation_id = "v",
                        .reply_to = "w",
                        .content_type = "t",
                        .content_encoding = "u",
                        .type = "x",
                        .user_id = "y",
                        .app_id = "z",
                        .persistent = true,
                        .priority = 9,
                        .time_to_live = 500ms,
                        .timestamp = WallTime(60s),
                        .headers = {{"k", {}}},
                        .body = "body"};
  EXPECT_EQ(decode(all_properties_wire), message);
  EXPECT_EQ(decode(head_of(message)), message);
}

TEST(Amqp09Codec, WhatIsAbsentStaysAbsent) {
  EXPECT_EQ(head_of({}), "\0\0"sv);
  EXPECT_EQ(decode("\0\0"sv), Message{.body = "body"});
  EXPECT_EQ(decode(head_of({.persistent = false})).persistent, false);
}

TEST(Amqp09Codec, WhatCannotBeReadIsLeftOut) {
  EXPECT_EQ(decode("\xff"), Message{.body = "body"});
  EXPECT_EQ(decode(encode({.expiration = "soon"})), Message{.body = "body"});
}

TEST(Amqp09Codec, ATextTooLongForItsPropertyBecomesAHeader) {
  const std::string longest(255, 'm');
  const std::string too_long(256, 'c');
  const Message shown = decode(head_of({.message_id = longest, .correlation_id = too_long}));
  EXPECT_EQ(shown.message_id, longest);
  EXPECT_EQ(shown.correlation_id, std::nullopt);
  EXPECT_EQ(shown.headers, (Table{{"x-correlation-id", {too_long}}}));
}

}  // namespace
}  // namespace koine::amqp09::head_test
