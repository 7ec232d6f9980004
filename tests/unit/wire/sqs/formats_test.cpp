#include <gtest/gtest.h>

#include "base/hex.h"
#include "wire/sqs/address.h"
#include "wire/sqs/body_encoding.h"
#include "wire/sqs/characters.h"
#include "wire/sqs/document.h"
#include "wire/sqs/message_codec.h"
#include "wire/sqs/signature.h"
#include "wire/sqs/stored_head.h"

namespace koine::sqs::formats_test {
namespace {

using namespace std::string_literals;

std::string shown(const OrFault<Node>& read) {
  return read ? to_json(*read) : read.error().message;
}
std::string from_query(ByteView form) { return shown(Document().read_query_request("", form)); }
std::string from_json(ByteView body) { return shown(Document().read_json_request(body)); }

TEST(SqsQuery, FlattenedFieldsBecomeWhatJsonWouldSend) {
  EXPECT_EQ(from_query("AttributeName.10=c&AttributeName.2=a+b%2B&AttributeName.9=b"),
            R"({"AttributeNames":["a b+","b","c"]})");
  EXPECT_EQ(from_query("Tag.1.Value=v&Tag.1.Key=k&Tag.2.Key=bare"),
            R"({"Tags":{"k":"v","bare":""}})");
  EXPECT_EQ(from_query("Attribute.Name=only&Attribute.Value=1"), R"({"Attributes":{"only":"1"}})");
  EXPECT_EQ(from_query("SendMessageBatchRequestEntry.1.MessageAttribute.1.Name=n&"
                       "SendMessageBatchRequestEntry.1.MessageAttribute.1.Value.DataType=String"),
            R"({"Entries":[{"MessageAttributes":{"n":{"DataType":"String"}}}]})");
}

TEST(SqsDocument, DepthAndSizeAreLimited) {
  const std::string refusal = "A request may have 16384 values, nested 16 deep.";
  std::string dotted;
  for (int count = 0; count < 1000; ++count) dotted += "a.";
  std::string many;
  for (int count = 0; count < 20'000; ++count) many += "1,";
  EXPECT_EQ(from_query(dotted + "a=1"), refusal);
  EXPECT_EQ(from_json(R"({"Entries":[)" + many + "1]}"), refusal);
  EXPECT_EQ(from_json(R"({"Entries":)" + std::string(50, '[') + std::string(50, ']') + "}"),
            refusal);
}

TEST(SqsDocument, AValueOfTheWrongTypeIsNotTakenForAMissingOne) {
  EXPECT_EQ(from_json(R"({"Attributes":"a"})"), "The parameter Attributes has the wrong type.");
  EXPECT_EQ(from_json(R"({"Entries":[{"Id":{}}]})"), "The parameter Id has the wrong type.");
  EXPECT_EQ(from_json("[]"), "The JSON is not an object.");
}

TEST(SqsCharacters, AreThoseOfXmlAtAnyPlaceInAWord) {
  for (std::size_t place = 0; place < 17; ++place) {
    const auto carries = [place](const std::string& character) {
      return is_carriable(std::string(place, 'a') + character + "trailing");
    };
    for (const char* good : {"\t", "\r", "\x7f", "\uD7FF", "\uFFFD", "\U0010FFFF"}) {
      EXPECT_TRUE(carries(good)) << good;
    }
    for (const std::string& bad :
         {"\0"s, "\x1f"s, "\xc0\x80"s, "\xed\xa0\x80"s, "\uFFFE"s, "\xe2"s}) {
      EXPECT_FALSE(carries(bad)) << to_hex(bad);
    }
  }
}

TEST(SqsCharacters, TextStaysText) {
  Buffer out;
  append_xml_text(out, "</Body>&\r\xff");
  append_json_string(out, "\"}\\\n\x01");
  EXPECT_EQ(out.view(), "&lt;/Body&gt;&amp;&#xD;\uFFFD\"\\\"}\\\\\\n\uFFFD\"");
}

TEST(SqsAddress, AnyNameSurvivesItsUrlAndItsArn) {
  for (const std::string_view name : {"orders.dlq", "a/b", "queues:default", "100% ż?"}) {
    EXPECT_EQ(queue_in_url(queue_url("http://h", name)), name);
    EXPECT_EQ(queue_in_arn(queue_arn("r", name)), name);
  }
  EXPECT_FALSE(queue_in_arn("arn:aws:sns:r:0:topic"));
}

TEST(SqsBody, WhatIsNotTextIsEncodedAndComesBack) {
  EXPECT_FALSE(encoding_for("text"));
  for (const std::string& body : {""s, "\0\xff"s}) {
    const Attribute mark = encoding_for(body).value();
    EXPECT_TRUE(is_carriable(encoded_body(body, mark)));
    EXPECT_EQ(*decoded_body(encoded_body(body, mark), mark), body);
    EXPECT_FALSE(decoded_body("AP9=", mark)) << "it would not be written back the same";
  }
}

TEST(SqsCodec, ANumberStaysTextUnlessNoDigitIsLost) {
  Buffer attributes;
  for (const char* number : {"7", "1.5", "1.50", "12345678901234567890123"}) {
    pack(attributes, {number, "Number", number});
  }
  Buffer head;
  write_stored_head(head, {.attributes = attributes.view()});
  const Table headers = codec().decode({.format = Format::Sqs, .head = head.view()}).headers;
  EXPECT_EQ(*headers.at(0).value.get_if<std::int64_t>(), 7);
  EXPECT_EQ(*headers.at(1).value.get_if<double>(), 1.5);
  EXPECT_EQ(*headers.at(2).value.get_if<std::string>(), "1.50");
  EXPECT_EQ(*headers.at(3).value.get_if<std::string>(), "12345678901234567890123");
}

TEST(SqsSignature, AClaimIsTakenApart) {
  const Claim claim = claim_in_headers(
                          "AWS4-HMAC-SHA256 Credential=a/key/20240229/eu-west-1/sqs/aws4_request,"
                          "SignedHeaders=host;x-amz-date, Signature=f00",
                          "")
                          .value();
  EXPECT_EQ(std::tuple(claim.key_id(), claim.region(), claim.signature),
            std::tuple("a/key", "eu-west-1", "f00"));
  EXPECT_TRUE(claim.signs("host"));
  EXPECT_FALSE(claim.signs("x-amz"));
  EXPECT_FALSE(claim_in_headers("Basic YTpi", ""));
}

TEST(SqsSignature, ItsTimeMustBeADate) {
  EXPECT_EQ(parse_signing_time("19700102T000001Z"), WallTime(Millis(86'401'000)));
  EXPECT_FALSE(parse_signing_time("20230229T000000Z"));
  EXPECT_FALSE(parse_signing_time("2024-02-29T00:00"));
}

}  // namespace
}  // namespace koine::sqs::formats_test
