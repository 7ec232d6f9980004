#include "wire/websocket/decoder.h"

#include <gtest/gtest.h>

#include "support/pulsar_frames.h"

namespace koine::test::websocket_decoder_test {
namespace {

using websocket::CloseCode;
using websocket::Decoder;

TEST(WebSocketDecoder, JoinsFragmentsAroundAPingAtEverySplit) {
  const std::string stream = websocket_frame(0x01, "caf\xc3") + websocket_frame(0x89, "hi") +
                             websocket_frame(0x80, "\xa9") + websocket_frame(0x82, "") +
                             websocket_frame(0x88, "\x03\xe9") + websocket_frame(0x81, "late");
  for (std::size_t split = 0; split <= stream.size(); ++split) {
    Decoder decoder(5);
    decoder.feed(stream.substr(0, split));
    decoder.feed(stream.substr(split));
    ASSERT_EQ(decoder.front(), "caf\xc3\xa9");
    decoder.consume(5);
    ASSERT_EQ(decoder.front(), "");
    decoder.consume(0);
    EXPECT_EQ(decoder.front(), std::nullopt);
    EXPECT_EQ(decoder.pongs().view(), "\x8a\x02hi");
    EXPECT_EQ(decoder.end(), CloseCode::GoingAway);
  }
}

TEST(WebSocketDecoder, SaysWhyItEnds) {
  const auto end_of = [](const std::string& stream) {
    Decoder decoder(5);
    decoder.feed(stream);
    EXPECT_EQ(decoder.front(), std::nullopt);
    return decoder.end();
  };
  EXPECT_EQ(end_of(websocket_frame(0x02, "abc") + websocket_frame(0x80, "def")),
            CloseCode::TooLarge);
  EXPECT_EQ(end_of(websocket_frame(0x81, "\xff")), CloseCode::BadText);
  EXPECT_EQ(end_of(websocket_frame(0x80, "a")), CloseCode::ProtocolError);
  EXPECT_EQ(end_of("\x81\x01x"), CloseCode::ProtocolError);
}

TEST(WebSocketFrames, TheAcceptKeyIsThatOfTheStandardsExample) {
  EXPECT_EQ(websocket::accept_key_for("dGhlIHNhbXBsZSBub25jZQ=="), "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
}

}  // namespace
}  // namespace koine::test::websocket_decoder_test
