#include "wire/stomp/address.h"

#include <gtest/gtest.h>

#include <optional>

namespace koine::stomp::address_test {
namespace {

using Form = Address::Form;

std::optional<Address> parsed(std::string_view text) {
  Address address{Form::Exchange, "left", "over"};
  if (!parse_address(text, address)) return std::nullopt;
  return address;
}

std::string formatted(std::string_view exchange, std::string_view key) {
  std::string text = "left over";
  format_exchange_address(exchange, key, text);
  return text;
}

TEST(StompAddress, ReadsEachForm) {
  EXPECT_EQ(parsed("a%2Fb"), (Address{Form::Bare, "", "a%2Fb"}));
  EXPECT_EQ(parsed("/queue/a%2Fb/c"), (Address{Form::Queue, "", "a/b/c"}));
  EXPECT_EQ(parsed("/amq/queue/q"), (Address{Form::ExistingQueue, "", "q"}));
  EXPECT_EQ(parsed("/reply-queue/a%2Fb"), (Address{Form::ReplyQueue, "", "a%2Fb"}));
  EXPECT_EQ(parsed("/temp-queue/n"), (Address{Form::TempQueue, "", "n"}));
  EXPECT_EQ(parsed("/topic/a.#"), (Address{Form::Exchange, "amq.topic", "a.#"}));
  EXPECT_EQ(parsed("/exchange/x%2Fy/k/l"), (Address{Form::Exchange, "x/y", "k/l"}));
  EXPECT_EQ(parsed("/exchange/x"), (Address{Form::Exchange, "x", ""}));
}

TEST(StompAddress, RefusesWhatNamesNothing) {
  for (const char* text : {"", "/", "/queue", "/queue/", "/topic/", "/exchange//k", "/queues/q"}) {
    EXPECT_FALSE(parsed(text)) << text;
  }
}

TEST(StompAddress, NamesAnExchangeAsAClientWould) {
  EXPECT_EQ(formatted("amq.topic", "a.b"), "/topic/a.b");
  EXPECT_EQ(formatted("amq.topic", ""), "/exchange/amq.topic");
  EXPECT_EQ(formatted("x/y", "k"), "/exchange/x%2Fy/k");
}

}  // namespace
}  // namespace koine::stomp::address_test
