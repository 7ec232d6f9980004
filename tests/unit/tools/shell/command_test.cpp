#include "tools/shell/command.h"

#include <gmock/gmock.h>

#include "tools/shell/help.h"

namespace koine::shell::command_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Command parsed(std::string_view line) {
  const Result<Command> command = parse_command(line);
  EXPECT_TRUE(command) << line << ": " << command.error().message;
  return command ? *command : Command();
}

std::string refusal(std::string_view line) {
  const Result<Command> command = parse_command(line);
  return command ? "accepted" : command.error().message;
}

TEST(ShellCommand, KeysComeInAnyOrderAndTheRestKeepTheirDefaults) {
  const Command command =
      parsed(R"(open subscriptions=[{"expression": "x > 0", "consumerPriority": -2}, {}] )"
             R"(consumerPriority=3 flags="read, write" uri="bmq://d/q?id=a")");
  EXPECT_EQ(command.verb, Verb::Open);
  EXPECT_EQ(command.uri, "bmq://d/q?id=a");
  EXPECT_EQ(command.flags, "read, write");
  EXPECT_EQ(command.reading.priority, 3);
  EXPECT_EQ(command.reading.messages_max, 1024);
  ASSERT_EQ(command.reading.subscriptions.size(), 2U);
  EXPECT_EQ(command.reading.subscriptions[0].expression, "x > 0");
  EXPECT_EQ(command.reading.subscriptions[0].priority, -2);
  EXPECT_EQ(command.reading.subscriptions[1].priority, std::nullopt);
}

TEST(ShellCommand, AStringKeepsItsBlanksBracketsAndEscapes) {
  EXPECT_THAT(parsed(R"(post payload=["a  b=c", "] \"[", "\u00e9\n\\", "it's"] uri="u")").payload,
              ElementsAre("a  b=c", "] \"[", "\u00e9\n\\", "it's"));
  EXPECT_THAT(parsed("post payload=[\"a\u00a0b\"]").payload, ElementsAre("a\u00a0b"));
}

TEST(ShellCommand, PastedAndLooselyTypedLinesMeanTheSame) {
  const std::string expected = describe(parsed(R"(post uri="bmq://d/q" payload=["a","b"])"));
  for (const std::string_view line :
       {R"(> post uri="bmq://d/q" payload=["a","b"])",
        "\ufeffpost uri=\"bmq://d/q\" payload=[\"a\",\"b\"]\r",
        "  post\turi = \"bmq://d/q\"    payload= [ \"a\" , \"b\" ]  ",
        "post\u00a0uri=\"bmq://d/q\"\u00a0payload=[\"a\",\u00a0\"b\"]",
        R"(post uri=bmq://d/q payload=["a","b"])", R"(post uri="bmq://d/q" payload=["a","b")"}) {
    EXPECT_EQ(describe(parsed(line)), expected) << line;
  }
  EXPECT_EQ(parsed("confirm guid=-1").guid, "-1");
}

TEST(ShellCommand, BlankLinesAndCommentsAreNothing) {
  for (const std::string_view line : {"", " \r", "> ", "# start"}) {
    EXPECT_EQ(parsed(line).verb, Verb::Nothing);
  }
}

TEST(ShellCommand, PropertiesTakeTheirTypes) {
  const Command command = parsed(R"(post messageProperties=[{"name": "s", "value": "1"},)"
                                 R"({"name": "i", "value": "-1", "type": "E_INT"},)"
                                 R"({"name": "l", "value": "4294967296", "type": "E_INT64"},)"
                                 R"({"name": "b", "value": "true", "type": "E_BOOL"}])");
  EXPECT_EQ(command.properties, (Table{{"s", {std::string("1")}},
                                       {"i", {std::int32_t{-1}}},
                                       {"l", {std::int64_t{1} << 32}},
                                       {"b", {true}}}));
}

TEST(ShellCommand, ARefusalNamesItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"strat", "Unknown command: strat"},
      {"open url=1", "Unable to decode: {url=1}: unknown key 'url'; the keys are: uri, flags"},
      {"open bmq://d/q", "'bmq://d/q' is not of the form key=value"},
      {"open uri=", "'uri' has no value"},
      {"open uri=a uri=b", "'uri' is given twice"},
      {"open uri='a'", "write a plain \" in place of '"},
      {"post payload=[\u201ca\u201d]", "write a plain \" in place of \u201c"},
      {"start async=yes", "'async' must be true or false"},
      {"open consumerPriority=1.5", "must be a whole number"},
      {"open maxUnconfirmedMessages=-1", "from 0 to 2147483647"},
      {"open maxUnconfirmedBytes=18446744073709551615", "from 0 to 2147483647"},
      {R"(post payload="a")", "'payload' must be an array"},
      {"post payload=[1]", "in 'payload': a string in double quotes is expected"},
      {R"(post payload=["a)", "'payload' is not JSON"},
      {"post payload=[\"\xff\"]", "UTF-8"},
      {"post payload=" + std::string(10'000, '[') + std::string(10'000, ']'), "nested too deeply"},
      {R"(open subscriptions=[{"expr": "x"}])", "unknown key 'expr'"},
      {R"(post messageProperties=[{"name": "x", "value": 1}])", "'value' must be a string"},
      {R"(post messageProperties=[{"name": "_x"}])", "starts with a letter or digit"},
      {R"(post messageProperties=[{"name": "x"}, {"name": "x"}])", "'x' is given twice"},
      {R"(post messageProperties=[{"name": "x", "type": "INT"}])", "must be E_STRING"},
      {R"(post messageProperties=[{"name": "x", "value": "2147483648", "type": "E_INT"}])",
       "'2147483648' is not a value of type E_INT"},
      {"\xff\xfes", "UTF-16"}};
  for (const auto& [line, cause] : cases) EXPECT_THAT(refusal(line), HasSubstr(cause));
}

TEST(ShellHelp, EveryExampleIsAValidCommand) {
  for (const VerbEntry& entry : verbs()) {
    if (!entry.example.empty()) EXPECT_EQ(parsed(explain(entry).back()).verb, entry.verb);
  }
}

TEST(ShellCompletion, GoesOnWithVerbsKeysAndOpenQueues) {
  const std::vector<std::string> uris{"bmq://d/orders", "bmq://d/other"};
  EXPECT_EQ(complete("op", uris).addition, "en ");
  EXPECT_EQ(complete("help li", uris).addition, "st ");
  EXPECT_THAT(complete("st", uris).choices, ElementsAre("start ", "stop "));
  EXPECT_EQ(complete("post pa", uris).addition, "yload=");
  EXPECT_EQ(complete("post uri=", uris).addition, "\"bmq://d/o");
  EXPECT_EQ(complete("post uri=\"bmq://d/or", uris).addition, "ders\" ");
  EXPECT_THAT(complete("confirm uri=\"u\" ", uris).choices, ElementsAre("guid="));
  EXPECT_THAT(complete("nonsense ", uris).choices, IsEmpty());
}

}  // namespace
}  // namespace koine::shell::command_test
