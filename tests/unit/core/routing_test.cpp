#include "support/broker_test.h"

namespace koine::test::routing_test {
namespace {

/// Each character of a head is the name of a header whose value is 1.
class LetterCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Amqp09; }
  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    Message message;
    for (const char letter : raw.head) message.headers.push_back({{letter}, {1}});
    return message;
  }
  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    return raw.head.find(name) == ByteView::npos ? Property{} : Property{std::int64_t{1}};
  }
};

class Routing : public BrokerTest {
 protected:
  Routing() {
    broker.codecs().add(codec);
    declare("a");
    declare("b");
  }

  /// The queues that the message entered, once for each copy.
  std::string route(std::string_view key, std::string_view head = "",
                    const PublishOptions& options = {}) {
    const bool routed = publish({Format::Amqp09, "x", key, head, "body"}, options).routed;
    std::string reached;
    for (const char* queue : {"a", "b"}) reached.append(*handle().purge_queue(queue), *queue);
    EXPECT_EQ(routed, !reached.empty());
    return reached;
  }

  LetterCodec codec;
};

TEST_F(Routing, ADirectExchangeMatchesTheWholeKey) {
  declare_exchange("x", {ExchangeType::Direct});
  bind("x", "a", "red");
  bind("x", "b", "red");
  bind("x", "b", "blue");

  EXPECT_EQ(route("red"), "ab");
  EXPECT_EQ(route("blue"), "b");
  EXPECT_EQ(route("re"), "");
}

TEST_F(Routing, AFanoutGivesEachQueueOneCopy) {
  declare_exchange("x", {ExchangeType::Fanout});
  bind("x", "a", "one");
  bind("x", "a", "two");
  bind("x", "b");
  EXPECT_EQ(route("anything"), "ab");
}

/// Each character stands for a word.
bool words_match(std::string_view pattern, std::string_view key) {
  if (pattern.empty()) return key.empty();
  if (pattern[0] == '#' && words_match(pattern.substr(1), key)) return true;
  if (key.empty()) return false;
  if (pattern[0] == '#') return words_match(pattern, key.substr(1));
  return (pattern[0] == '*' || pattern[0] == key[0]) &&
         words_match(pattern.substr(1), key.substr(1));
}

TEST_F(Routing, ATopicExchangeAgreesWithThePlainDefinition) {
  declare_exchange("x", {ExchangeType::Topic});
  Random random(1);
  // One letter for each word, and the same with dots.
  const auto make = [&random](std::string_view letters) {
    std::pair<std::string, std::string> made;
    for (auto count = random.below(5); count > 0; --count) {
      made.first += random.pick(letters);
      made.second += (made.second.empty() ? "" : ".") + std::string{made.first.back()};
    }
    return made;
  };
  bind("x", "b", "p.#");
  for (int round = 0; round < 60; ++round) {
    const auto [pattern, binding_key] = make("pq*#");
    bind("x", "a", binding_key);
    for (int message = 0; message < 6; ++message) {
      const auto [words, key] = make("pq");
      const std::string expected = words_match(pattern, words) ? "a" : "";
      ASSERT_EQ(route(key), expected + (key.starts_with('p') ? "b" : "")) << pattern << ' ' << key;
    }
    ASSERT_TRUE(handle().unbind({"x", "a", false, binding_key}));
  }
}

TEST_F(Routing, AHeadersExchangeMatchesAllOrAny) {
  declare_exchange("x", {ExchangeType::Headers});
  bind("x", "a", "", {{"p", {std::int64_t{1}}}, {"q", {}}, {"x-ignored", {1}}});
  bind("x", "b", "", {{"x-match", {std::string("any")}}, {"q", {1}}, {"r", {2}}});

  EXPECT_EQ(route("", "pq"), "ab");
  EXPECT_EQ(route("", "q"), "b");
  EXPECT_EQ(route("", "pr"), "");
  EXPECT_EQ(error_of(handle().bind({"x", "a", false, "", {{"x-match", {std::string("most")}}}})),
            Error::InvalidBinding);
}

TEST_F(Routing, TheSameKeyFollowsAChangedBinding) {
  declare_exchange("x", {ExchangeType::Direct});
  bind("x", "a", "k");
  EXPECT_EQ(route("k"), "a");
  bind("x", "b", "k");
  EXPECT_EQ(route("k"), "ab");
  ASSERT_TRUE(handle().unbind({"x", "a", false, "k"}));
  EXPECT_EQ(route("k"), "b");
}

TEST_F(Routing, MoreKeysCountForTheirOwnMessageOnly) {
  declare_exchange("x", {ExchangeType::Direct});
  bind("x", "a", "k");
  bind("x", "b", "cc");
  const std::string more[] = {"cc", "k"};

  EXPECT_EQ(route("k", "", {more}), "ab");
  EXPECT_EQ(route("k"), "a");
}

TEST_F(Routing, ACycleOfExchangesEndsWithOneCopy) {
  declare_exchange("x", {ExchangeType::Fanout});
  declare_exchange("y", {.type = ExchangeType::Fanout, .internal = true});
  ASSERT_TRUE(handle().bind({"x", "y", true}));
  ASSERT_TRUE(handle().bind({"y", "x", true}));
  bind("y", "a");

  EXPECT_EQ(route(""), "a");
  EXPECT_EQ(error_of(handle().check_publish("y")), Error::ExchangeInternal);
  EXPECT_EQ(error_of(handle().check_publish("z")), Error::ExchangeNotFound);
}

TEST_F(Routing, TheAlternateTakesOnlyWhatIsRoutedNowhere) {
  declare_exchange("x", {.alternate = "rest"});
  declare_exchange("rest", {ExchangeType::Fanout});
  bind("x", "a", "k");
  bind("rest", "b");

  EXPECT_EQ(route("k"), "a");
  EXPECT_EQ(route("other"), "b");
}

}  // namespace
}  // namespace koine::test::routing_test
