#include "sdk/transport/url.h"

#include <gmock/gmock.h>

namespace koine::sdk::url_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(BrokerUrl, HasLoginHostsPathAndOptions) {
  const Outcome<Url> url =
      parse_url(" Kafka+SSL://a%40b:p@ss%2F+@one,[::1]:9,[::2]/v%2F?x=a+b%26&timeout=3\n");
  ASSERT_TRUE(url);
  EXPECT_EQ(url->scheme, "kafka");
  EXPECT_EQ(url->tls, true);
  EXPECT_EQ(url->user, "a@b");
  EXPECT_EQ(url->password, "p@ss/+");
  EXPECT_THAT(url->endpoints(7),
              ElementsAre(Endpoint{"one", 7}, Endpoint{"::1", 9}, Endpoint{"::2", 7}));
  EXPECT_EQ(url->path, "v/");
  EXPECT_EQ(url->text("x"), "a+b&");
  EXPECT_EQ(url->timeout, std::chrono::seconds(3));
}

TEST(BrokerUrl, MayBeAServiceBusConnectionString) {
  const Outcome<Url> url =
      parse_url("SharedAccessKeyName=root;Endpoint=sb://bus.example/;SharedAccessKey=a/b+c=;");
  ASSERT_TRUE(url);
  EXPECT_EQ(url->scheme, "sb");
  EXPECT_EQ(url->password, "a/b+c=");
  EXPECT_EQ(url->tls, true);
  EXPECT_EQ(parse_url("Endpoint=sb://localhost;UseDevelopmentEmulator=True")->tls, false);
}

TEST(BrokerUrl, ARefusalNeverQuotesAPassword) {
  for (const char* text : {"amqp://ann:hush/x@host", "amqp://ann:hush?x@host",
                           "amqp://ann:1/hush@host", "amqp://ann:12?hush@host", "ann:hush@host://x",
                           "amqp://ann:hush@host:0", "amqps://ann:hush@host?tls=0"}) {
    const Outcome<Url> url = parse_url(text);
    ASSERT_FALSE(url) << text;
    EXPECT_THAT(url.error().message, Not(HasSubstr("hush")));
  }
}

}  // namespace
}  // namespace koine::sdk::url_test
