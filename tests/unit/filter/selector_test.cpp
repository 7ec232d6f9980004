#include <limits>

#include "support/random.h"
#include "unit/filter/sample.h"

namespace koine::test::selector_test {
namespace {

using namespace std::string_literals;
using Texts = std::initializer_list<std::string>;

class Selector : public testing::Test {
 protected:
  void expect_true(Texts texts) const { expect("true", texts); }
  void expect_false(Texts texts) const { expect("false", texts); }
  void expect_unknown(Texts texts) const { expect("unknown", texts); }
  static std::string refused(const std::string& text) {
    return refusal(FilterLanguage::Selector, text);
  }

  Sample sample = Sample::typed({{"i", {42}},
                                 {"s", {"foo"s}},
                                 {"digits", {"2"s}},
                                 {"quote", {"it's"s}},
                                 {"word", {"na\u00efve_5%"s}},
                                 {"t", {true}},
                                 {"f", {false}},
                                 {"half", {0.5}},
                                 {"single", {1.1F}},
                                 {"nan", {std::numeric_limits<double>::quiet_NaN()}},
                                 {"bin", {Binary{"x"}}},
                                 {"x-\"y", {1}},
                                 {"$_\u00e9", {1}}});

 private:
  void expect(std::string_view truth, Texts texts) const {
    for (const std::string& text : texts) {
      EXPECT_EQ(sample.passes(selector(text)), truth == "true") << text;
      EXPECT_EQ(sample.passes(selector("NOT (" + text + ")")), truth == "false") << text;
    }
  }
};

TEST_F(Selector, LogicHasThreeValues) {
  expect_true({"t AND t", "t OR m", "m OR t", "NOT f", "TRUE", "f AND f OR t", "NOT i = 1"});
  expect_false({"t AND f", "f AND m", "m AND f", "f OR f", "NOT t AND f"});
  expect_unknown({"m", "t AND m", "m AND t", "f OR m", "m OR m", "m = m", "m <> 1", "m + 1 > 0"});
}

TEST_F(Selector, UnlikeTypesCompareAsFalse) {
  expect_false({"s = 42", "s <> 42", "i = '42'", "t = 1", "t <> 'true'", "digits > 1",
                "digits + 1 > 1", "+digits = '2'", "bin = bin", "i LIKE '4%'", "i IN ('42')"});
}

TEST_F(Selector, StringsAndBooleansHaveNoOrder) {
  expect_true({"s = 'foo'", "s <> 'Foo'", "s != ''", "quote = 'it''s'", "t = TRUE", "t <> f"});
  expect_false({"s > digits", "s <= s", "t > f"});
  EXPECT_EQ(refused("s > 'a'"), "type error, expected a number at offset 4");
  EXPECT_EQ(refused("TRUE >= t"), "type error, expected a number at offset 0");
}

TEST_F(Selector, NumbersAreWrittenAsInJava) {
  expect_true({"i = +42", "i = 42L", "i = 0x2A", "i = 052", "i = 42.", "i = 4.2E1", "i = 420e-1",
               "i = 42d", "half = .5", "single = 1.1f", "single <> 1.1", "i-1 = 41", "0xE+1 = 15",
               "i > -9223372036854775808", "0xFFFFFFFFFFFFFFFFL = -1", "0 = 0L",
               "-57.9E2 = -5790"});
  EXPECT_EQ(refused("i = 9223372036854775808"), "integer overflow at offset 4");
  EXPECT_EQ(refused("i = 1e999"), "number out of range at offset 4");
  for (const char* number : {"1e", "09", "0x", "1.2.3", "12ab", "1.5L"}) {
    EXPECT_EQ(refused("i = "s + number), "malformed number at offset 4") << number;
  }
}

TEST_F(Selector, ArithmeticPromotes) {
  expect_true({"i / 4 = 10", "i / 4.0 = 10.5", "i * half = 21", "2 + 4 * 10 = i", "- -i = +i",
               "i - 2 - 10 = 30", "i / 0.0 > 1e300", "nan <> nan"});
  expect_false({"nan = nan", "nan < 1", "nan >= 1"});
  expect_unknown({"i / 0 = 1", "i + 9223372036854775807 < 0"});
}

TEST_F(Selector, BetweenIsTwoComparisons) {
  expect_true({"i BETWEEN 42 AND 42", "i BETWEEN half AND 40 + 5 AND t", "i NOT BETWEEN 1 AND 2",
               "i NOT BETWEEN m AND 2"});
  expect_false({"i BETWEEN 50 AND 40", "i BETWEEN 50 AND m", "i NOT BETWEEN 1 AND 42",
                "s BETWEEN 1 AND 2", "s NOT BETWEEN 1 AND 2"});
  expect_unknown({"m BETWEEN 1 AND 2", "m NOT BETWEEN 1 AND 2", "i BETWEEN 1 AND m"});
}

TEST_F(Selector, InAndIsNull) {
  expect_true({"s IN ('a', 'foo')", "s NOT IN ('a')", "i IN (-1, 42.0)", "m IS NULL",
               "s IS NOT NULL", "bin IS NOT NULL"});
  expect_false({"s IN ('a')", "s NOT IN ('foo')", "s IS NULL"});
  expect_unknown({"m IN ('a')", "m NOT IN ('a')"});
}

TEST_F(Selector, LikeCountsCharacters) {
  expect_true({"s LIKE 'f_o'", "s LIKE '%'", "s LIKE 'foo%%'", "s NOT LIKE 'F%'",
               "word LIKE 'na_ve%'", "word LIKE '%a_ve___'", "word LIKE '%\\_5\\%' ESCAPE '\\'",
               "word LIKE '%\u00a7%' ESCAPE '\u00a7'", "s LIKE 'foooo' ESCAPE 'o'"});
  expect_false({"s LIKE ''", "s LIKE 'fo'", "s LIKE 'f.o'", "s LIKE 'foo%o'", "word LIKE 'na__ve%'",
                "s LIKE 'f!_o' ESCAPE '!'"});
  expect_unknown({"m LIKE '%'", "m NOT LIKE '%'"});
}

using Characters = std::span<const std::string_view>;

bool is_like(Characters text, Characters pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == "%") {
    return is_like(text, pattern.subspan(1)) ||
           (!text.empty() && is_like(text.subspan(1), pattern));
  }
  return !text.empty() && (pattern[0] == "_" || pattern[0] == text[0]) &&
         is_like(text.subspan(1), pattern.subspan(1));
}

TEST_F(Selector, LikeAgreesWithTryingEveryWay) {
  constexpr std::array<std::string_view, 6> alphabet{"a", "a", "\u20ac", "_", "%", "%"};
  Random random(1);
  const auto draw = [&](std::size_t letters, std::string& joined) {
    std::vector<std::string_view> characters(random.below(8));
    for (std::string_view& character : characters) {
      character = alphabet[random.below(letters)];
      joined += character;
    }
    return characters;
  };
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    std::string pattern;
    const auto text_characters = draw(3, text);
    const auto pattern_characters = draw(alphabet.size(), pattern);
    ASSERT_EQ(Sample::untyped({{"s", text}}).passes(selector("s LIKE '" + pattern + "'")),
              is_like(text_characters, pattern_characters))
        << text << " LIKE " << pattern;
  }
}

TEST_F(Selector, KeywordsIgnoreCaseAndNamesDoNot) {
  expect_true({"i between 1 aNd 50 and not false", "I is null", R"("x-""y" = 1)", "$_\u00e9 = 1",
               R"("not" IS NULL)", "i\r\n=\f42"});
}

TEST_F(Selector, JmsNamesReadTheProperties) {
  expect_true({"JMSPriority = 4", "JMSDeliveryMode = 'NON_PERSISTENT'", "JMSTimestamp = 0",
               "JMSType IS NULL AND JMSMessageID IS NULL AND JMSCorrelationID IS NULL"});
  const Sample from_amqp = Sample::amqp({.message_id = "m",
                                         .correlation_id = "c",
                                         .type = "car",
                                         .persistent = true,
                                         .priority = 9,
                                         .timestamp = WallTime(Millis(5000))});
  const Sample from_stomp = Sample::untyped({{"amqp-message-id", "m"},
                                             {"correlation-id", "c"},
                                             {"type", "car"},
                                             {"persistent", "true"},
                                             {"priority", "9"},
                                             {"timestamp", "5"}});
  for (const Sample& origin : {from_amqp, from_stomp}) {
    sample = origin;
    expect_true({"JMSPriority = 9", "JMSDeliveryMode = 'PERSISTENT'", "JMSTimestamp = 5000",
                 "JMSType = 'car' AND JMSMessageID = 'm' AND JMSCorrelationID = 'c'"});
    EXPECT_FALSE(sample.passes(expression("exists(JMSType)")));
  }
}

TEST_F(Selector, UntypedHeadersAreWhatTheyAreComparedWith) {
  sample = Sample::untyped({{"n", "7"}, {"same", "7.0"}, {"t", "True"}, {"s", "foo"}});
  expect_true({"n = 7", "n = '7'", "n / 2 = 3", "n BETWEEN 1 AND 10", "n = same", "n LIKE '_'", "t",
               "t = TRUE", "n IN (7)", "n IN ('7')"});
  expect_false({"s > 1", "s <> 1", "s = TRUE", "same = '7'"});
}

TEST_F(Selector, ARefusalGivesThePosition) {
  EXPECT_EQ(refused("i == 1"), "syntax error, unexpected '=' at offset 3");
  EXPECT_EQ(refused("i = null"), "syntax error, unexpected 'null' at offset 4");
  EXPECT_EQ(refused("ESCAPE = 0"), "syntax error, unexpected 'ESCAPE' at offset 0");
  EXPECT_EQ(refused("i NOT 1"), "syntax error, unexpected '1' at offset 6");
  EXPECT_EQ(refused("s IN ()"), "syntax error, unexpected ')' at offset 6");
  EXPECT_EQ(refused("s LIKE s"), "syntax error, unexpected 's' at offset 7");
  EXPECT_EQ(refused("t AND"), "syntax error, unexpected end of expression at offset 5");
  EXPECT_EQ(refused("s = 'a''"), "syntax error, unclosed quote at offset 4");
  EXPECT_EQ(refused("i + 1"), "type error, expected a condition at offset 0");
  EXPECT_EQ(refused("t OR 'a'"), "type error, expected a condition at offset 5");
  EXPECT_EQ(refused("1 LIKE 'a'"), "type error, expected a string at offset 0");
  EXPECT_EQ(refused("s LIKE 'a' ESCAPE 'ab'"), "the escape is not one character at offset 18");
  EXPECT_EQ(refused("s LIKE 'a!' ESCAPE '!'"), "the pattern ends with its escape at offset 7");
}

TEST_F(Selector, NestingIsLimitedAndChainsAreNot) {
  expect_true({repeated("f OR ", 800) + "t", repeated("0+", 2000) + "i=42"});
  EXPECT_TRUE(sample.passes(selector(repeated("(", 64) + "t" + repeated(")", 64))));
  EXPECT_EQ(refused(repeated("(", 4000)), "nesting deeper than 64 levels at offset 64");
  EXPECT_EQ(refused(repeated("-", 4000)), "nesting deeper than 64 levels at offset 64");
  EXPECT_EQ(refused(repeated("NOT ", 1000)), "nesting deeper than 64 levels at offset 256");
}

}  // namespace
}  // namespace koine::test::selector_test
