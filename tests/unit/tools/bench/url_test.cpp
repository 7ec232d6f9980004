#include "tools/bench/url.h"

#include <gmock/gmock.h>

namespace koine::bench::url_test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string refusal(std::string_view text) {
  const Result<Url> url = parse_url(text);
  return url ? "accepted" : url.error().message;
}

TEST(BenchUrl, MissingPartsKeepTheirDefaults) {
  for (const std::string_view text : {default_url, std::string_view("amqp://")}) {
    const Result<Url> url = parse_url(text);
    ASSERT_TRUE(url);
    EXPECT_EQ(url->user, "guest");
    EXPECT_EQ(url->password, "guest");
    EXPECT_EQ(url->endpoint(), "127.0.0.1:5672");
    EXPECT_EQ(url->virtual_host, "/");
  }
}

TEST(BenchUrl, HttpMeansSqs) {
  EXPECT_EQ(parse_url("amqp://h")->protocol, Protocol::Amqp09);
  EXPECT_EQ(parse_url("http://h/")->protocol, Protocol::Sqs);
  EXPECT_EQ(parse_url("http://key:secret@h")->endpoint(), "h:9324");
  EXPECT_THAT(refusal("http://h/000000000000/q"), HasSubstr("--queue"));
  EXPECT_THAT(refusal("https://h"), HasSubstr("TLS"));
}

TEST(BenchUrl, EachSchemeHasItsProtocolAndPort) {
  for (const ProtocolFacts& facts : protocols) {
    const Result<Url> url = parse_url(facts.scheme);
    ASSERT_TRUE(url);
    EXPECT_EQ(facts_of(url->protocol).name, facts.name);
    EXPECT_EQ(url->port, facts.port);
  }
}

TEST(BenchUrl, EveryPartIsPercentDecoded) {
  const Result<Url> url = parse_url("amqp://al%69ce:p%40ss:%2f%25@local%68ost:1234/a%2Fb");
  ASSERT_TRUE(url);
  EXPECT_EQ(url->user, "alice");
  EXPECT_EQ(url->password, "p@ss:/%");
  EXPECT_EQ(url->endpoint(), "localhost:1234");
  EXPECT_EQ(url->virtual_host, "a/b");
}

TEST(BenchUrl, AUserWithoutAPasswordHasAnEmptyOne) {
  EXPECT_EQ(parse_url("amqp://alice@localhost")->password, "");
}

TEST(BenchUrl, AnIpv6AddressStandsInBrackets) {
  EXPECT_EQ(parse_url("amqp://[::1]:99/")->host, "::1");
  EXPECT_EQ(parse_url("amqp://[::1]:99/")->endpoint(), "[::1]:99");
  EXPECT_EQ(parse_url("amqp://u:p@[::1]")->port, 5672);
  EXPECT_THAT(refusal("amqp://::1"), HasSubstr("brackets"));
  EXPECT_THAT(refusal("amqp://[::1"), HasSubstr("closing ]"));
  EXPECT_THAT(refusal("amqp://[]"), HasSubstr("empty"));
}

TEST(BenchUrl, APortMustBeInRange) {
  for (const char* text : {"amqp://h:0", "amqp://h:65536", "amqp://h:", "amqp://[::1]5672"}) {
    EXPECT_THAT(refusal(text), HasSubstr("port")) << text;
  }
}

TEST(BenchUrl, AnEscapeNeedsTwoHexDigits) {
  for (const char* text : {"amqp://h/%", "amqp://h/%2", "amqp://h/%2g", "amqp://h/%-1"}) {
    EXPECT_THAT(refusal(text), HasSubstr("two hex digits")) << text;
  }
}

TEST(BenchUrl, WhatIsNotSupportedIsRefused) {
  EXPECT_THAT(refusal("amqps://h"), HasSubstr("TLS"));
  EXPECT_THAT(refusal("localhost:5672"), HasSubstr("amqp://"));
  EXPECT_THAT(refusal("amqp://h/?heartbeat=5"), HasSubstr("parameters"));
  EXPECT_THAT(refusal("kafka://h/orders"), HasSubstr("--queue"));
  EXPECT_THAT(refusal("bmq://alice:secret@h"), HasSubstr("no user"));
  EXPECT_THAT(refusal("amqp://h/a/b"), HasSubstr("%2F"));
  EXPECT_THAT(refusal("amqp://h/" + std::string(256, 'v')), HasSubstr("255"));
}

TEST(BenchUrl, ARefusalDoesNotShowThePassword) {
  EXPECT_THAT(refusal("amqp://alice:secret/word@h"), Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace koine::bench::url_test
