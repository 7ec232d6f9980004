#include "doors/redis/glob.h"
#include "fuzz/target.h"
#include "wire/resp/parser.h"
#include "wire/resp/reply.h"

namespace koine::fuzz {
namespace {

/// Every request of `input`, written again as an array, when it arrives in pieces of this size.
std::string rewritten_requests(ByteView input, std::size_t piece_size) {
  resp::Parser parser;
  parser.set_limits({.argument_count = kibibyte, .argument_size = 4 * kibibyte});
  Buffer out;
  resp::Reply writer(out, resp::Protocol::Resp2);
  for (std::size_t offered = 0;;) {
    const resp::Parser::Outcome outcome = parser.parse(input.substr(0, offered));
    if (const auto* request = std::get_if<resp::Request>(&outcome)) {
      KOINE_CHECK(request->size > 0 && request->size <= offered);
      writer.array(request->arguments.size());
      for (const ByteView argument : request->arguments) writer.bulk(argument);
      input.remove_prefix(request->size);
      offered -= request->size;
    } else if (std::holds_alternative<resp::NeedMore>(outcome) && offered < input.size()) {
      offered = std::min(offered + piece_size, input.size());
    } else {
      return std::string(out.view());
    }
  }
}

void fuzz_resp_requests(ByteView input) {
  const std::string rewritten = rewritten_requests(input, input.size());
  KOINE_CHECK(rewritten_requests(input, 1) == rewritten);
  if (input.size() <= 2 * kibibyte) KOINE_CHECK(rewritten_requests(rewritten, 7) == rewritten);
}

void fuzz_glob(ByteView input) {
  const ByteView pattern = input.substr(0, input.size() / 2);
  const ByteView name = input.substr(pattern.size());
  redis::Globber globber(std::chrono::seconds(2));
  const bool matches = globber.matches(pattern, name);
  // A star in front can only make it match more.
  const bool matches_with_star = globber.matches("*" + std::string(pattern), name);
  KOINE_CHECK(!matches || matches_with_star || !globber.check());
}

}  // namespace

std::vector<Target> resp_targets() {
  return {{"resp_requests",
           fuzz_resp_requests,
           {"*2\r\n$3\r\nGET\r\n$1\r\nk\r\n*0\r\n", "SET \"a\\x41\\n\" 'b\\'c'\r\nPING\n"}},
          {"redis_globs", fuzz_glob, {"[^a-c]?\\**xy*abcdefgh"}}};
}

}  // namespace koine::fuzz
