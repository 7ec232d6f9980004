#include <gmock/gmock.h>

#include "unit/filter/sample.h"

namespace koine::test::rule_test {
namespace {

using namespace std::string_literals;

bool passes(const std::string& text) {
  static const Sample sample =
      Sample::amqp({.message_id = "m",
                    .type = "order",
                    .app_id = "session",
                    .headers = {{"n", {7}}, {"a]b c", {"x"s}}, {"sys", {true}}}});
  return sample.passes(compiled(FilterLanguage::Rule, text));
}

TEST(Rule, NamesSystemAndUserProperties) {
  EXPECT_TRUE(passes("sys.Label = 'order' AND SYS.messageid = 'm' AND sys.SessionId = 'session'"));
  EXPECT_TRUE(passes("user.n = 7 AND n = 7 AND [a]]b c] = 'x' AND sys"));
  EXPECT_FALSE(passes("Label = 'order'"));
  EXPECT_THAT(refusal(FilterLanguage::Rule, "1 = sys.Nope"),
              testing::HasSubstr("property at offset 4"));
}

TEST(Rule, AddsToSelectorsWhatServiceBusHas) {
  for (const std::string text :
       {"EXISTS(n) AND NOT exists(sys.To)", "n % 4 = 3", "sys.Label > 'a'"}) {
    EXPECT_TRUE(passes(text)) << text;
    EXPECT_NE(refusal(FilterLanguage::Selector, text), "") << text;
  }
}

TEST(Rule, WhatIsMissingIsUnknown) {
  EXPECT_FALSE(passes("missing = 1 OR NOT missing = 1"));
  EXPECT_FALSE(passes("sys > FALSE"));
}

}  // namespace
}  // namespace koine::test::rule_test
