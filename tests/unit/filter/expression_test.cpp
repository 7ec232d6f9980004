#include "unit/filter/sample.h"

namespace koine::test::expression_test {
namespace {

using namespace std::string_literals;
using Texts = std::initializer_list<std::string>;

class Expression : public testing::Test {
 protected:
  void expect_match(Texts texts) const {
    for (const std::string& text : texts) EXPECT_TRUE(sample.passes(expression(text))) << text;
  }
  void expect_no_match(Texts texts) const {
    for (const std::string& text : texts) EXPECT_FALSE(sample.passes(expression(text))) << text;
  }
  /// An error is no match, and neither is its opposite.
  void expect_error(Texts texts) const {
    for (const std::string& text : texts) expect_no_match({text, "!(" + text + ")"});
  }
  static std::string refused(const std::string& text) {
    return refusal(FilterLanguage::Expression, text);
  }

  Sample sample = Sample::typed({{"i", {42}},
                                 {"big", {std::int64_t{42}}},
                                 {"z", {0}},
                                 {"s", {"foo"s}},
                                 {"q", {"a\"b"s}},
                                 {"lines", {"a\\\n"s}},
                                 {"t", {true}},
                                 {"f", {false}},
                                 {"bin", {Binary{"x"}}},
                                 {"a.b", {1}},
                                 {"exists", {3}},
                                 {"half", {0.5}}});
};

TEST_F(Expression, ComparesIntegersAndStrings) {
  expect_match({"i == 42", "i == big", R"(s == "foo")", R"(s < "zig")", "a.b == 1", "i >= 42",
                "i != -9223372036854775808", "s < \"\xc3\xa9\""});
  expect_no_match({"43 <= big", R"(s == "Foo")", "i > 42"});
}

TEST_F(Expression, BooleansAreConditionsAndDoNotCompare) {
  expect_match({"t", "!~t", "f != true", "t == true", "false == f", "true != f", "t != false"});
  expect_no_match({"f", "t == false"});
  expect_error({"t < true", "t == t", "i == true", "i", "i && t"});
}

TEST_F(Expression, OperatorsBindAsInC) {
  expect_match({"f && f || t", "i + 20 * 2 == 82", "i % 10 == 2", "-i == -42", "-i / 5 == -8",
                "-i % 5 == -2", "i - 2 - 10 == 30", "i / 2 * 3 == 63", "i - (2 - 10) == 50",
                "i > 0 == true"});
  expect_no_match({"f && (f || t)"});
  expect_error({"!i > 0"});
}

TEST_F(Expression, AnErrorEndsTheWholeEvaluation) {
  expect_error({"i / z == 0", "i % z == 0", "s == 42", "m != 1", "m > 0 || t", "m > 0 && f",
                "bin == bin", "s + 1 > 0"});
  expect_match({"t || m > 0", "!(f && m > 0)"});
}

TEST_F(Expression, OverflowIsAnError) {
  expect_error({"i + 9223372036854775807 < 0", "-9223372036854775808 - i > 0",
                "i * 9223372036854775807 != 0", "-9223372036854775808 / (z - 1) != 0",
                "-9223372036854775808 % (z - 1) == 0", "-(z + -9223372036854775808) != 0"});
}

TEST_F(Expression, ExistsGuardsAMissingProperty) {
  expect_match({"!exists(m) || m > 41", "exists(i) && i > 41", "!exists(bin)", "exists == 3",
                "exists(exists)"});
}

TEST_F(Expression, EscapesAreDecoded) { expect_match({R"(q == "a\"b")", R"(lines == "a\\\n")"}); }

TEST_F(Expression, FloatingPointHeadersAreNumbers) {
  expect_match({"half > 0 && half < 1", "half * 2 == 1", "-half < 0", "i % half == 0"});
  expect_error({"half / z > 0"});
}

TEST_F(Expression, UntypedHeadersAreWhatTheyAreComparedWith) {
  sample = Sample::untyped({{"n", "7"}, {"ten", "10"}, {"r", "2.5"}, {"t", "true"}, {"s", "nan"}});
  expect_match({"n == 7", R"(n == "7")", "n < ten", R"(n > "10")", "r * 2 == 5", "t", "t == true",
                R"(t == "true")", "n < s"});
  expect_error({"s != 1", "n"});
}

TEST_F(Expression, ARefusalGivesThePosition) {
  EXPECT_EQ(refused("i = 42"), "syntax error, unexpected '=' at offset 2");
  EXPECT_EQ(refused("i <> 42"), "syntax error, unexpected '>' at offset 3");
  EXPECT_EQ(refused("_i > 0"), "syntax error, unexpected '_' at offset 0");
  EXPECT_EQ(refused("z < i < big"), "syntax error, unexpected '<' at offset 6");
  EXPECT_EQ(refused("z == i == t"), "syntax error, unexpected '==' at offset 7");
  EXPECT_EQ(refused("i-1 > 0"), "syntax error, unexpected '-1' at offset 1");
  EXPECT_EQ(refused("i > 1.5"), "syntax error, unexpected '.' at offset 5");
  EXPECT_EQ(refused("i >\r1"), "syntax error, unexpected '\\x0d' at offset 3");
  EXPECT_EQ(refused("exists(1)"), "syntax error, unexpected '1' at offset 7");
  EXPECT_EQ(refused("(i > 1"), "syntax error, unexpected end of expression at offset 6");
  EXPECT_EQ(refused(R"(s == "a\")"), "syntax error, unclosed quote at offset 5");
  EXPECT_EQ(refused("i != 9223372036854775808"), "integer overflow at offset 5");
  EXPECT_EQ(refused("true && true"), "expression does not use any properties");
}

TEST_F(Expression, AFlatChainIsLimitedOnlyByItsSize) {
  expect_match({"i > 0 && i > 1 && i > 2", "i > 0 && i > 1 && i > 2 && i > 3",
                repeated("t&&", 1365) + "t", repeated("f||", 1365) + "t",
                repeated("z+", 2045) + "i==42"});
  EXPECT_EQ(refused(repeated("t&&", 1365) + "t "),
            "expression is too long (4097), max allowed length: 4096");
}

TEST_F(Expression, NestingIsLimited) {
  expect_match({repeated("(", 64) + "t" + repeated(")", 64), repeated("!", 64) + "t"});
  EXPECT_EQ(refused(repeated("(", 4000)), "nesting deeper than 64 levels at offset 64");
  EXPECT_EQ(refused(repeated("!", 65) + "t"), "nesting deeper than 64 levels at offset 64");
}

TEST_F(Expression, WhiteSpaceTakesEverything) {
  EXPECT_TRUE(expression(" \t\n").takes_everything());
  EXPECT_EQ(expression(" "), selector(""));
  EXPECT_NE(expression("t"), selector("t"));
  EXPECT_EQ(expression("t").source().text, "t");
  expect_match({""});
}

}  // namespace
}  // namespace koine::test::expression_test
