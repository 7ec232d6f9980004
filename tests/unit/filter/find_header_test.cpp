#include "unit/filter/sample.h"

namespace koine::test::find_header_test {
namespace {

using namespace std::string_literals;

template <typename T>
std::optional<T> found(const Sample& sample, std::string_view name) {
  const Property property = real_codecs().find_header(sample.raw(), name);
  const T* value = std::get_if<T>(&property.data);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

TEST(FindHeader, AmqpIntegersOfEveryWidthWiden) {
  const Sample sample = Sample::typed({{"b", {std::int8_t{-1}}},
                                       {"B", {std::uint8_t{255}}},
                                       {"s", {std::int16_t{-2}}},
                                       {"u", {std::uint16_t{65535}}},
                                       {"I", {std::int32_t{-3}}},
                                       {"i", {std::uint32_t{4'000'000'000}}},
                                       {"l", {std::int64_t{-4}}},
                                       {"T", {WallTime(Millis(5000))}}});
  const std::vector<std::pair<std::string, std::int64_t>> expected{
      {"b", -1}, {"B", 255},           {"s", -2}, {"u", 65535},
      {"I", -3}, {"i", 4'000'000'000}, {"l", -4}, {"T", 5000}};
  for (const auto& [name, value] : expected) EXPECT_EQ(found<std::int64_t>(sample, name), value);
}

TEST(FindHeader, AmqpValuesKeepTheirKind) {
  const Sample sample = Sample::amqp({.content_type = "text/plain",
                                      .content_encoding = "gzip",
                                      .headers = {{"table", {Table{{"inner", {1}}}}},
                                                  {"array", {Array{{1}}}},
                                                  {"bytes", {Binary{"x"}}},
                                                  {"void", {}},
                                                  {"float", {1.5F}},
                                                  {"double", {2.5}},
                                                  {"decimal", {Decimal{2, 1999}}},
                                                  {"flag", {true}},
                                                  {"text", {"first"s}},
                                                  {"text", {"second"s}}}});
  for (const char* name : {"table", "array", "bytes"}) {
    EXPECT_TRUE(found<Property::Opaque>(sample, name)) << name;
  }
  for (const char* name : {"void", "inner", "absent"}) {
    EXPECT_TRUE(found<Property::Missing>(sample, name)) << name;
  }
  EXPECT_EQ(found<double>(sample, "float"), 1.5);
  EXPECT_EQ(found<double>(sample, "double"), 2.5);
  EXPECT_EQ(found<double>(sample, "decimal"), 19.99);
  EXPECT_EQ(found<bool>(sample, "flag"), true);
  EXPECT_EQ(found<std::string_view>(sample, "text"), "first");
}

TEST(FindHeader, StompGivesTheFirstOfRepeatedHeadersUntyped) {
  const Sample sample = Sample::untyped({{"a", "1"}, {"n", "7"}, {"n", "8"}});
  EXPECT_EQ(found<Property::Untyped>(sample, "n").value().text, "7");
  EXPECT_TRUE(found<Property::Missing>(sample, "N"));
}

TEST(FindHeader, ACutHeadOrAnUnknownFormatHasNone) {
  for (Sample sample : {Sample::typed({{"n", {7}}}), Sample::untyped({{"n", "7"}})}) {
    EXPECT_TRUE(found<Property::Missing>({Format{200}, sample.head}, "n"));
    while (!sample.head.empty()) {
      sample.head.pop_back();
      EXPECT_TRUE(found<Property::Missing>(sample, "n"));
    }
  }
}

}  // namespace
}  // namespace koine::test::find_header_test
