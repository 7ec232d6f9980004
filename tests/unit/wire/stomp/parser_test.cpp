#include "wire/stomp/parser.h"

#include <gtest/gtest.h>

#include <utility>

namespace koine::stomp::parser_test {
namespace {

using namespace std::string_literals;
using Headers = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t body_size_max = 100;

struct OwnedFrame {
  Command command{};
  Headers headers;
  std::string body;
  bool operator==(const OwnedFrame&) const = default;
};

/// Drives a parser as a door does, from a buffer that moves at every call.
class Reader {
 public:
  explicit Reader(Version version = Version::V12, Sender sender = Sender::Client)
      : parser_(sender) {
    parser_.configure(version, body_size_max);
  }

  Reader& feed(std::string_view piece) {
    pending_ += piece;
    while (!flaw) {
      pending_.erase(0, gap_size(pending_));
      const std::vector<char> moved(pending_.begin(), pending_.end());
      const Parser::Outcome outcome = parser_.parse({moved.data(), moved.size()});
      if (std::holds_alternative<NeedMore>(outcome)) break;
      if (const auto* malformed = std::get_if<Malformed>(&outcome)) {
        flaw = malformed->flaw;
        receipt = malformed->receipt;
      } else {
        keep(std::get<Frame>(outcome));
      }
    }
    return *this;
  }

  std::vector<OwnedFrame> frames;
  std::optional<Flaw> flaw;
  std::optional<std::string> receipt;

 private:
  void keep(const Frame& frame) {
    frames.push_back({frame.command, {}, std::string(frame.body)});
    for (const auto& [name, value] : frame.headers) frames.back().headers.emplace_back(name, value);
    pending_.erase(0, frame.size);
    parser_.next_frame();
  }

  Parser parser_;
  std::string pending_;
};

Headers headers_of(Version version, std::string_view input) {
  return Reader(version).feed(input).frames.at(0).headers;
}

const std::string conversation =
    "\n\r\nSEND\ndestination:a\\cb\ncontent-length:5\n\nx\0\n\ny\0"
    "\nSEND\r\ndestination:q\r\nempty:\r\n\r\ntext\r\n\0"
    "ACK\nid:7\ncontent-length:50\n\n\0\0"
    "SEND\ncontent-length:0\n\n\0"
    "DISCONNECT\n\n\0\n"s;

const std::vector<OwnedFrame> conversation_frames{
    {Command::Send, {{"destination", "a:b"}, {"content-length", "5"}}, "x\0\n\ny"s},
    {Command::Send, {{"destination", "q"}, {"empty", ""}}, "text\r\n"},
    {Command::Ack, {{"id", "7"}, {"content-length", "50"}}, ""},
    {Command::Send, {{"content-length", "0"}}, ""},
    {Command::Disconnect, {}, ""},
};

TEST(StompParser, GivesTheSameFramesAtEverySplitPoint) {
  for (std::size_t split = 0; split <= conversation.size(); ++split) {
    Reader reader;
    reader.feed(conversation.substr(0, split)).feed(conversation.substr(split));
    EXPECT_EQ(reader.frames, conversation_frames) << split;
    EXPECT_FALSE(reader.flaw) << split;
  }
}

TEST(StompParser, ReadsAServersFramesAtEverySplitPoint) {
  const std::string said =
      "CONNECTED\nserver:a\\cb\n\n\0\n"
      "MESSAGE\nname:a\\cb\nodd:\\t\ncontent-length:3\n\nx\0y\0"
      "RECEIPT\n\n\0"
      "ERROR\n\nwhy\0"
      "SEND\n"s;
  const std::vector<OwnedFrame> frames{
      {Command::Connected, {{"server", "a\\cb"}}, ""},
      {Command::Message, {{"name", "a:b"}, {"odd", "\\t"}, {"content-length", "3"}}, "x\0y"s},
      {Command::Receipt, {}, ""},
      {Command::Error, {}, "why"},
  };
  for (std::size_t split = 0; split <= said.size(); ++split) {
    Reader reader(Version::V12, Sender::Server);
    reader.feed(said.substr(0, split)).feed(said.substr(split));
    EXPECT_EQ(reader.frames, frames) << split;
    EXPECT_EQ(reader.flaw, Flaw::UnknownCommand) << split;
  }
}

TEST(StompParser, GivesTheSameFramesByteByByte) {
  Reader reader;
  for (const char& byte : conversation) reader.feed({&byte, 1});
  EXPECT_EQ(reader.frames, conversation_frames);
}

TEST(StompParser, FindsEachFlawAtEverySplitPoint) {
  const std::vector<std::pair<std::string, Flaw>> cases{
      {"send\n", Flaw::UnknownCommand},
      {"MESSAGE\n", Flaw::UnknownCommand},
      {"GET /index.html", Flaw::UnknownCommand},
      {"AMQP\0\0\x09\x01"s, Flaw::UnknownCommand},
      {"SEND\nname:value\0"s, Flaw::NulInHead},
      {"SEND\nno colon\n\n", Flaw::BadHeaderLine},
      {"SEND\n:no name\n\n", Flaw::BadHeaderLine},
      {"SEND\nname:\\t\n\n", Flaw::BadEscape},
      {"SEND\nname:value\\\n\n", Flaw::BadEscape},
      {"SEND\ncontent-length:-1\n\n", Flaw::BadContentLength},
      {"SEND\ncontent-length:\n\n", Flaw::BadContentLength},
      {"SEND\ncontent-length:99999999999999999999\n\n", Flaw::BadContentLength},
      {"SEND\ncontent-length:18446744073709551615\n\n", Flaw::BodyTooLarge},
      {"SEND\ncontent-length:101\n\n", Flaw::BodyTooLarge},
      {"SEND\n\n" + std::string(body_size_max + 1, 'x'), Flaw::BodyTooLarge},
      {"SEND\ncontent-length:1\n\nxy", Flaw::MissingNul},
  };
  for (const auto& [input, flaw] : cases) {
    for (std::size_t split = 0; split <= input.size(); ++split) {
      EXPECT_EQ(Reader().feed(input.substr(0, split)).feed(input.substr(split)).flaw, flaw)
          << input << " split at " << split;
    }
  }
}

TEST(StompParser, TakesABodyOfExactlyTheLimit) {
  const std::string body(body_size_max, 'x');
  EXPECT_EQ(Reader().feed("SEND\n\n" + body + '\0').frames.at(0).body, body);
  EXPECT_EQ(Reader().feed("SEND\ncontent-length:100\n\n" + body + '\0').frames.at(0).body, body);
}

TEST(StompParser, LimitsTheSizeOfTheHead) {
  const std::string start = "SEND\nh:" + std::string(head_size_max - 9, 'x');
  EXPECT_EQ(Reader().feed(start + "\n\n\0"s).frames.size(), 1);
  EXPECT_EQ(Reader().feed(start + "x\n\n\0"s).flaw, Flaw::HeadTooLarge);
  EXPECT_EQ(Reader().feed(start + "xx").flaw, Flaw::HeadTooLarge);
}

TEST(StompParser, LimitsTheNumberOfHeaders) {
  std::string start = "SEND\n";
  for (std::size_t count = 0; count < header_count_max; ++count) start += "h:v\n";
  EXPECT_EQ(Reader().feed(start + "\n\0"s).frames.size(), 1);
  EXPECT_EQ(Reader().feed(start + "h:v\n\n\0"s).flaw, Flaw::TooManyHeaders);
}

TEST(StompParser, NamesTheReceiptOfAnOversizedFrame) {
  EXPECT_EQ(Reader().feed("SEND\nreceipt:r\ncontent-length:101\n\n").receipt, "r");
  EXPECT_EQ(Reader().feed("SEND\nreceipt:r\n\n").feed(std::string(101, 'x')).receipt, "r");
}

TEST(StompParser, UndoesTheEscapesOfEachVersion) {
  const std::string common = "SEND\na\\cb:\\n\\\\:\n\n\0"s;
  EXPECT_EQ(headers_of(Version::V10, common), (Headers{{"a\\cb", "\\n\\\\:"}}));
  EXPECT_EQ(headers_of(Version::V11, common), (Headers{{"a:b", "\n\\:"}}));
  EXPECT_EQ(headers_of(Version::V12, common), (Headers{{"a:b", "\n\\:"}}));

  const std::string latest = "SEND\na:\\r\n\n\0"s;
  EXPECT_EQ(Reader(Version::V11).feed(latest).flaw, Flaw::BadEscape);
  EXPECT_EQ(headers_of(Version::V12, latest), (Headers{{"a", "\r"}}));
}

TEST(StompParser, ConnectHasNoEscapesAndStompMayHave) {
  EXPECT_EQ(headers_of(Version::V10, "CONNECT\np:a\\cb\n\n\0"s), (Headers{{"p", "a\\cb"}}));
  EXPECT_EQ(headers_of(Version::V10, "STOMP\np:a\\cb\nq:a\\z\n\n\0"s),
            (Headers{{"p", "a:b"}, {"q", "a\\z"}}));
}

TEST(StompParser, CarriageReturnIsDataBefore12UnlessTheCommandEndsWithOne) {
  EXPECT_EQ(headers_of(Version::V11, "SEND\na:b\r\n\n\0"s), (Headers{{"a", "b\r"}}));
  EXPECT_EQ(headers_of(Version::V11, "SEND\r\na:b\r\n\r\n\0"s), (Headers{{"a", "b"}}));
  EXPECT_EQ(headers_of(Version::V12, "SEND\na:b\r\n\n\0"s), (Headers{{"a", "b"}}));
}

TEST(StompParser, FirstOfRepeatedHeadersCounts) {
  const std::string input = "SEND\ncontent-length:2\ncontent-length:1\n\nab\0"s;
  EXPECT_EQ(Reader().feed(input).frames.at(0).body, "ab");
}

TEST(StompParser, PaddingIsSkippedOnlyOn10) {
  const std::string input = "SEND\ncontent-length: 1\n\na\0"s;
  EXPECT_EQ(Reader(Version::V10).feed(input).frames.at(0).body, "a");
  EXPECT_EQ(Reader(Version::V11).feed(input).flaw, Flaw::BadContentLength);
}

TEST(StompParser, DoesNotLookAgainAtBodyThatItHasSeen) {
  Parser parser;
  std::string input = "SEND\n\nseen";
  ASSERT_TRUE(std::holds_alternative<NeedMore>(parser.parse(input)));
  // A second scan would stop here.
  input.back() = '\0';
  input += "new\0"s;
  EXPECT_EQ(std::get<Frame>(parser.parse(input)).size, input.size());
}

TEST(StompParser, GivesAFrameAgainUntilToldToMoveOn) {
  Parser parser;
  const std::string input = "SEND\na:b\n\nbody\0SEND"s;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const auto frame = std::get<Frame>(parser.parse(input));
    EXPECT_EQ(frame.find("a"), "b");
    EXPECT_EQ(frame.body, "body");
  }
}

TEST(StompVersion, PicksTheHighestInCommon) {
  EXPECT_EQ(best_version("1.0"), Version::V10);
  EXPECT_EQ(best_version("1.2, 1.0"), Version::V12);
  EXPECT_EQ(best_version("1.0,1.1,2.0,"), Version::V11);
  EXPECT_FALSE(best_version("2.0"));
  EXPECT_FALSE(best_version(""));
}

}  // namespace
}  // namespace koine::stomp::parser_test
