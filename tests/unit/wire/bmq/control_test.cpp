#include <gtest/gtest.h>

#include "unit/wire/bmq/hex.h"
#include "wire/bmq/control_codec.h"
#include "wire/bmq/uri.h"

namespace koine::bmq::control_test {
namespace {

// From msg_control_nego_client_04042018.bin in bloomberg/blazingmq-sdk-java (Apache-2.0).
const std::string old_identity = from_hex(
    "00000044 41020000 3080a080 a0808001 0181030f 423f8201 01830970 726f635f 6e616d65 8402270f"
    "85017b86 09686f73 745f6e61 6d658700 88008901 ff000000 00000001");
const std::string open_request = from_hex(
    "00000038 41020000 30808001 01a180aa 80a08080 09626d71 3a2f2f64 2f718101 00830106 84010185"
    "01018601 00000000 00000000 00030303");
const std::string configure_request = from_hex(
    "0000005c 41020000 30808001 02a180b0 80800100 a1808009 5f5f6465 6661756c 74a18030 80800101"
    "a1808001 01810578 203e2030 0000a280 30808002 03e88104 02000000 82010083 01010000 00000000"
    "00000000 00000000 00000202");

std::string written(Encoding encoding, const Control& control) {
  Buffer out;
  write_control(out, encoding, control);
  return std::string(out.view());
}

std::optional<Control> parse_body(Encoding encoding, ByteView body) {
  Buffer padded;
  padded.append(body);
  write_padding(padded, 0);
  return parse_control({{EventType::Control, encoding}, padded.view()});
}

TEST(BmqControl, ReadsTheIdentityOfAnOldClient) {
  const auto identity = std::get<ClientIdentity>(*parse_negotiation(whole_event(old_identity)));
  EXPECT_EQ(identity.sdk_version, 999'999);
  EXPECT_EQ(identity.client_type, ClientType::Client);
  EXPECT_EQ(identity.process_name, "proc_name");
  EXPECT_EQ(identity.pid, 9999);
  EXPECT_EQ(identity.host_name, "host_name");
  EXPECT_EQ(identity.cluster_node_id, -1);
  EXPECT_EQ(identity.guid_info.client_id, "");
}

TEST(BmqControl, WritesBerAsClientsDo) {
  const HandleParameters handle{.uri = "bmq://d/q", .flags = 6, .read_count = 1, .write_count = 1};
  EXPECT_EQ(written(Encoding::Ber, {1, OpenQueue{handle}}), open_request);
  ConfigureStream configure;
  configure.stream.subscriptions = {
      {1, {ExpressionVersion::One, "x > 0"}, {{1000, 33'554'432, 0, 1}}}};
  EXPECT_EQ(written(Encoding::Ber, {2, configure}), configure_request);
  EXPECT_EQ(written(Encoding::Ber, {3, Disconnect{}}),
            from_hex("00000018 41020000 30808001 03a180a1 80000000 00000001"));
}

TEST(BmqControl, NothingIsLostBetweenTheEncodings) {
  const std::string status = written(
      Encoding::Ber, {-129, Status{Category::InvalidArgument, 128, std::string(70'000, 'x')}});
  for (const std::string& ber : {open_request, configure_request, status}) {
    const std::string json = written(Encoding::Json, *parse_control(whole_event(ber)));
    EXPECT_EQ(written(Encoding::Ber, *parse_control(whole_event(json))), ber);
  }
}

TEST(BmqControl, JsonHoldsTheChoiceInline) {
  const std::string event = written(Encoding::Json, {3, DisconnectResponse{}});
  EXPECT_EQ(event.substr(0, 8), from_hex("0000002c 41022000"));
  EXPECT_EQ(event.substr(8), "{\"disconnectResponse\":{},\"rId\":3}\3\3\3");
}

TEST(BmqControl, SkipsWhatItDoesNotKnow) {
  const auto json = parse_body(Encoding::Json, R"({"rId":7,"status":null,"new":[{}],
      "openQueue":{"handleParameters":{"uri":"bmq:\/\/d\/q","subIdInfo":null}}})");
  EXPECT_EQ(std::get<OpenQueue>(json->body).handle.uri, "bmq://d/q");
  const auto ber = parse_body(Encoding::Ber, from_hex("300d 9f8100012a 800107 a103 a70100"));
  EXPECT_EQ(ber->request_id, 7);
  EXPECT_TRUE(std::holds_alternative<UnknownChoice>(ber->body));
}

TEST(BmqControl, RefusesWrongTypesAndDeepNesting) {
  for (const char* text : {"", "[]", R"({"rId":"1"})", R"({"rId":2147483648})",
                           R"({"openQueue":{"handleParameters":{"qId":-1}}})"}) {
    EXPECT_FALSE(parse_body(Encoding::Json, text)) << text;
  }
  EXPECT_FALSE(
      parse_body(Encoding::Json, "{\"a\":" + std::string(40, '[') + std::string(40, ']') + "}"));
  std::string nested;
  for (int depth = 0; depth < 40; ++depth) nested = from_hex("3080") + nested + from_hex("0000");
  EXPECT_FALSE(parse_body(Encoding::Ber, nested));
}

TEST(BmqControl, EveryCutOfAMessageIsRefused) {
  const ByteView body = *without_padding(whole_event(configure_request).body);
  for (std::size_t size = 0; size < body.size(); ++size) {
    EXPECT_FALSE(parse_body(Encoding::Ber, body.substr(0, size))) << size;
  }
}

TEST(BmqControl, FindsAFeatureByItsWholeName) {
  EXPECT_TRUE(has_feature(all_features, "PROTOCOL_ENCODING", "JSON"));
  EXPECT_TRUE(has_feature(all_features, "SUBSCRIPTIONS", "CONFIGURE_STREAM"));
  EXPECT_FALSE(has_feature(all_features, "MPS", "JSON"));
  EXPECT_FALSE(has_feature("MPS", "MPS", "MESSAGE_PROPERTIES_EX"));
}

TEST(BmqEvent, NeedsMoreAtEverySplitPoint) {
  for (std::size_t size = 0; size < open_request.size(); ++size) {
    EXPECT_TRUE(std::holds_alternative<NeedMore>(parse_event(open_request.substr(0, size))));
  }
  EXPECT_EQ(whole_event(open_request + "more").size, open_request.size());
  EXPECT_EQ(whole_event(heartbeat_request).type, EventType::HeartbeatRequest);
}

TEST(BmqEvent, ABadHeaderIsRefusedAlone) {
  for (const char* hex : {"00000004 41020000", "80000010 41020000", "00000010 01020000",
                          "00000010 41010000", "00000010 41024000", "00000401 41020000"}) {
    EXPECT_TRUE(std::holds_alternative<Malformed>(parse_event(from_hex(hex), kibibyte))) << hex;
  }
}

TEST(BmqUri, HasFourParts) {
  const Uri uri = *parse_uri("bmq://my.domain.~dv/q-1?id=foo");
  EXPECT_EQ(uri, (Uri{"my.domain", "dv", "q-1", "foo"}));
  EXPECT_EQ(uri.canonical(), "bmq://my.domain.~dv/q-1");
  EXPECT_EQ(uri.text(), "bmq://my.domain.~dv/q-1?id=foo");
}

TEST(BmqUri, RefusesAllElse) {
  for (const char* text : {"", "amqp://d/q", "bmq://d", "bmq://d/", "bmq:///q", "bmq://d:1/q",
                           "bmq://d/a/b", "bmq://d.~/q", "bmq://d/q?id=", "bmq://d/q?x=1"}) {
    EXPECT_FALSE(parse_uri(text)) << text;
  }
  EXPECT_TRUE(parse_uri("bmq://d/" + std::string(64, 'q')));
  EXPECT_FALSE(parse_uri("bmq://d/" + std::string(65, 'q')));
}

}  // namespace
}  // namespace koine::bmq::control_test
