#include "envelope/codec.h"

#include <gmock/gmock.h>

#include "envelope/header_frame.h"
#include "envelope/json_scanner.h"

namespace koine::envelope::codec_test {
namespace {

using testing::HasSubstr;

std::string again(std::string_view body) { return *envelope::encode(decode(body)->envelope); }

std::string nested_arrays(int depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST(EnvelopeCodec, WritesTheCanonicalForm) {
  const std::string_view body =
      R"({"job":"urn:babel:orders:created","trace_id":"t/<é>","data":{"order_id":1042},)"
      R"("meta":{"id":"i","queue":"orders","lang":"php","schema_version":1,"created_at":17,"x":[]},)"
      R"("attempts":0,"dead_letter":{"reason":"failed","error":"a\"\\\n\u0001","exception":null,)"
      R"("failed_at":5,"original_queue":"q","attempts":3,"lang":"go","y":1},"z":{}})";
  EXPECT_EQ(again(body), body);
}

TEST(EnvelopeCodec, NumbersKeepTheirDigitsAndOnlyWhiteSpaceGoes) {
  EXPECT_THAT(
      again("{\"job\":\"u\", \"data\": { \"a b\" :\n[1.10, -0, 1E2, 1e-400, "
            "123456789012345678901234567890, \"\\\" \"] }}"),
      HasSubstr(R"("data":{"a b":[1.10,-0,1E2,1e-400,123456789012345678901234567890,"\" "]})"));
}

TEST(EnvelopeCodec, AnEscapedKeyIsTheSameKey) {
  EXPECT_EQ(decode(R"({"j\u006fb":"\ud83d\ude00\ud800\/"})")->envelope.job, "😀\uFFFD/");
}

TEST(EnvelopeCodec, ARetryInventsNoVersion) {
  EXPECT_EQ(decode(again(R"({"urn":"urn:x"})"))->envelope.meta.schema_version, std::nullopt);
}

TEST(EnvelopeCodec, EveryPrefixOfABodyIsPoison) {
  const std::string body =
      R"({"job":"é\u00e9","data":{"a":[true,null,-1.5e+3]},"meta":{"id":"x"}})";
  ASSERT_TRUE(decode(body));
  // Copied, so that the sanitizer sees any read past the end.
  for (std::size_t size = 0; size < body.size(); ++size) {
    const std::vector<char> cut(body.begin(), body.begin() + static_cast<std::ptrdiff_t>(size));
    EXPECT_FALSE(decode({cut.data(), cut.size()})) << size;
  }
}

TEST(EnvelopeCodec, WhatIsEncodedNestsNoDeeperThanCanBeDecoded) {
  Envelope job{.job = "u", .data = "{\"a\":" + nested_arrays(json_depth_max - 2) + "}"};
  EXPECT_TRUE(decode(*envelope::encode(job)));
  job.data = "{\"a\":" + nested_arrays(json_depth_max - 1) + "}";
  EXPECT_THAT(envelope::encode(job).error().message, HasSubstr("nests"));
  EXPECT_THAT(decode(nested_arrays(1'000'000)).error().cause, HasSubstr("nests"));
}

TEST(EnvelopeCodec, NothingCanBeSmuggledInAsData) {
  for (const char* data :
       {"", "[]", "null", R"({},"attempts":9)", R"({"a":1e999})", "{\"a\":\"\xFF\"}"}) {
    EXPECT_FALSE(envelope::encode(Envelope{.job = "u", .data = data})) << data;
  }
  EXPECT_FALSE(envelope::encode(Envelope{.job = "\xFF"}));
  EXPECT_FALSE(envelope::encode(Envelope{.job = "u", .extras = {{"a", "1,\"b\":2"}}}));
}

TEST(EnvelopeCodec, AnOutlineChecksAllAndKeepsOnlyTheContractsFields) {
  const auto outline =
      decode(R"({"job":"u","data":{"a":1},"meta":{"id":"i","x":1},"y":2})", Extent::Outline);
  EXPECT_EQ(outline->envelope, (Envelope{.job = "u", .meta = {.id = "i"}}));
  EXPECT_FALSE(decode(R"({"job":"u","data":{"a":1e999}})", Extent::Outline));
}

TEST(HeaderFrame, HasALimitOnItsHeaders) {
  Headers many;
  while (many.size() <= frame_header_count_max) many.emplace(std::to_string(many.size()), "x");
  EXPECT_EQ(unframed(framed("body", many))->headers.size(), frame_header_count_max);
}

TEST(HeaderFrame, HoldsTextAndLeavesOtherBytesBare) {
  const Headers headers{{"a", "é\n"}};
  const std::optional<HeaderFrame> frame = unframed(framed("{\"x\":\"\\\\\"}", headers));
  EXPECT_EQ(frame->body, "{\"x\":\"\\\\\"}");
  EXPECT_EQ(frame->headers, headers);
  EXPECT_EQ(framed("\xFF", headers), "\xFF");
  EXPECT_EQ(framed("bare", {}), "bare");
}

}  // namespace
}  // namespace koine::envelope::codec_test
