#include "wire/http/parser.h"

#include <gtest/gtest.h>

#include "wire/http/writer.h"

namespace koine::http::parser_test {
namespace {

using enum Parser::State;

constexpr std::size_t body_size_max = 100;

Parser::State state_after(const std::string& input) {
  Parser parser(Parser::Reads::Requests, body_size_max);
  std::ignore = parser.feed(input);
  return parser.state();
}

TEST(HttpParser, ARequestReadsTheSameAtEverySplit) {
  const std::string head = "\r\nPOST /1/q?a=%20 HTTP/1.1\r\nhOsT:  here \r\n";
  for (const char* rest :
       {"Content-Length: 5\r\n\r\nhello",
        "Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3;x\r\nllo\r\n0\r\nA: b\r\n\r\n"}) {
    const std::string input = head + rest + "GET";
    for (std::size_t split = 0; split < input.size(); ++split) {
      Parser parser(Parser::Reads::Requests, body_size_max);
      std::size_t taken = parser.feed(ByteView(input).substr(0, split));
      taken += parser.feed(ByteView(input).substr(taken));

      ASSERT_EQ(parser.state(), Complete) << split;
      const Incoming& request = parser.incoming();
      EXPECT_EQ(input.substr(taken), "GET");
      EXPECT_EQ(std::tuple(request.method, request.path(), request.query(), request.body),
                std::tuple("POST", "/1/q", "a=%20", "hello"));
      EXPECT_EQ(request.find("Host"), "here");
      EXPECT_FALSE(request.find("A")) << "a trailer is not a header";
    }
  }
}

TEST(HttpParser, ALengthThatCanBeReadTwoWaysIsMalformed) {
  for (const std::string headers :
       {"Content-Length: 1\r\nContent-Length: 2", "Content-Length: -1", "Content-Length : 1",
        "Content-Length: 1\r\nTransfer-Encoding: chunked", "Transfer-Encoding: gzip",
        "A: b\nContent-Length: 1"}) {
    EXPECT_EQ(state_after("POST / HTTP/1.1\r\n" + headers + "\r\n\r\n"), Malformed) << headers;
  }
}

TEST(HttpParser, AnotherProtocolIsMalformed) {
  EXPECT_EQ(state_after("\x16\x03\x01"), Malformed);
  EXPECT_EQ(state_after("PRI * HTTP/2.0\r\n\r\n"), Malformed);
}

TEST(HttpParser, SizesAreLimitedBeforeTheBytesAreKept) {
  const std::string start = "POST / HTTP/1.1\r\n";
  EXPECT_EQ(state_after(start + "Content-Length: 100\r\n\r\n"), InBody);
  EXPECT_EQ(state_after(start + "Content-Length: 101\r\n\r\n"), BodyTooLarge);
  EXPECT_EQ(state_after(start + "Transfer-Encoding: chunked\r\n\r\n65\r\n"), BodyTooLarge);
  EXPECT_EQ(state_after(start + "A: " + std::string(head_size_max, 'a')), HeadTooLarge);

  std::string many = start;
  for (std::size_t count = 0; count < header_count_max; ++count) many += "A: b\r\n";
  EXPECT_EQ(state_after(many + "\r\n"), Complete);
  EXPECT_EQ(state_after(many + "A: b\r\n\r\n"), HeadTooLarge);
}

TEST(HttpParser, ReadsWhatTheWriterWrites) {
  Buffer out;
  Writer response(out, 404);
  response.add("Connection", "close");
  response.finish({"not ", "here"});
  EXPECT_EQ(out.view(),
            "HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 8\r\n\r\nnot here");

  Parser parser(Parser::Reads::Responses, body_size_max);
  EXPECT_EQ(parser.feed(out.view()), out.size());
  const Incoming& read = parser.incoming();
  EXPECT_EQ(std::tuple(read.status, read.body, read.keeps_alive),
            std::tuple(404, "not here", false));
}

TEST(HttpMessage, APathMayFollowASchemeAndAHost) {
  EXPECT_EQ(Incoming{.target = "http://host:1/a/b?c"}.path(), "/a/b");
  EXPECT_EQ(Incoming{.target = "http://host"}.path(), "/");
  EXPECT_EQ(Incoming{.target = "/a://b/c"}.path(), "/a://b/c");
}

}  // namespace
}  // namespace koine::http::parser_test
