#include "wire/resp/parser.h"

#include <gtest/gtest.h>

namespace koine::resp::parser_test {
namespace {

using namespace std::string_literals;
using Words = std::vector<std::string>;

/// Offers the input a piece at a time, from a buffer that moves. An error ends the list.
std::vector<Words> requests_in(ByteView input, std::size_t piece_size, RequestLimits limits = {}) {
  Parser parser;
  parser.set_limits(limits);
  std::vector<Words> requests;
  for (std::size_t offered = 0; offered < input.size();) {
    offered = std::min(offered + piece_size, input.size());
    for (;;) {
      const std::string moved(input.substr(0, offered));
      const Parser::Outcome outcome = parser.parse(moved);
      if (const auto* malformed = std::get_if<Malformed>(&outcome)) {
        requests.push_back({malformed->reason});
        return requests;
      }
      const auto* request = std::get_if<Request>(&outcome);
      if (request == nullptr) break;
      requests.emplace_back(request->arguments.begin(), request->arguments.end());
      input.remove_prefix(request->size);
      offered -= request->size;
    }
  }
  return requests;
}

TEST(RespParser, ReadsArraysAndLinesInPiecesOfEverySize) {
  const std::string input =
      "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$4\r\n\r\n\0*\r\n"
      "*0\r\n*-1\r\n\r\n"
      "ECHO \"a\\x41\\n b\" 'it\\'s'\n"
      "*1\r\n$4\r\nPING\r\n"s;
  const std::vector<Words> expected{{"SET", "", "\r\n\0*"s},    {},      {}, {},
                                    {"ECHO", "aA\n b", "it's"}, {"PING"}};
  for (std::size_t size = 1; size <= input.size(); ++size) {
    EXPECT_EQ(requests_in(input, size), expected) << size;
  }
}

TEST(RespParser, RefusesWhatIsWrongOrTooLargeFromItsHeaderAlone) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"*x\r\n", "invalid multibulk length"},
      {"*4\r\n", "invalid multibulk length"},
      {"*" + std::string(30, '1'), "invalid multibulk length"},
      {"*1\r\n:1\r\n", "expected '$', got ':'"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},
      {"*1\r\n$11\r\n", "invalid bulk length"},
      {"*2\r\n$10\r\n0123456789\r\n$10\r\n", "too big request"},
      {"GET \"open\n", "unbalanced quotes in request"},
      {std::string(Parser::line_size_max, 'a'), "too big inline request"}};
  for (const auto& [input, reason] : cases) {
    for (const std::size_t size : {1 + (input.size() / 100), input.size()}) {
      EXPECT_EQ(requests_in(input, size, {3, 10, 30}), std::vector<Words>{{reason}});
    }
  }
}

}  // namespace
}  // namespace koine::resp::parser_test
