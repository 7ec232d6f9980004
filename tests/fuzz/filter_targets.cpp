#include "filter/filter_set.h"
#include "fuzz/target.h"
#include "wire/amqp09/message_codec.h"
#include "wire/stomp/message_codec.h"

namespace koine::fuzz {
namespace {

/// The input is a filter's text, a zero byte, and a head that each codec reads.
template <FilterLanguage Language>
void fuzz_filter(ByteView input) {
  const ByteView text = input.substr(0, input.find('\0'));
  const ByteView head = input.substr(std::min(text.size() + 1, input.size()));
  const Result<Filter> filter = Filter::compile({Language, std::string(text)});
  if (!filter) {
    KOINE_CHECK(filter.error().message.find('\n') == std::string::npos);
    return;
  }
  Codecs codecs;
  codecs.add(amqp09::codec());
  codecs.add(stomp::codec());
  FilterSet set({*filter});
  for (const Format format : {Format::Amqp09, Format::Stomp}) {
    const RawMessage message{.format = format, .head = head};
    KOINE_CHECK(set.matching(codecs, message).size() == (filter->matches(codecs, message) ? 1 : 0));
  }
}

std::vector<std::string> with_heads(std::initializer_list<std::string> texts) {
  Buffer typed;
  amqp09::write_head(typed, {.headers = {{"n", {7}}, {"r", {1.5}}, {"s", {std::string("abc")}}}});
  std::vector<std::string> seeds;
  for (const std::string& text : texts) {
    seeds.push_back(text + '\0' + std::string(typed.view()));
    seeds.push_back(text + '\0' + "\1\1n\0017\1r\0031.5\1s\3abc");
  }
  return seeds;
}

}  // namespace

std::vector<Target> filter_targets() {
  return {{"expressions", fuzz_filter<FilterLanguage::Expression>,
           with_heads({R"(n == 7 || n == "a\"b")", R"(!exists(m) && s < "b" == true)",
                       "-n * 9223372036854775807 / (r - 1) % 3 >= -1"})},
          {"rules", fuzz_filter<FilterLanguage::Rule>,
           with_heads({"sys.Label < 'b' OR EXISTS(user.[a]]b]) AND n % 2 = 1"})},
          {"selectors", fuzz_filter<FilterLanguage::Selector>,
           with_heads({"n IN (7, 'it''s') AND \"m\" IS NOT NULL OR JMSPriority <> 0x4L",
                       "s NOT LIKE '%a_!%%c' ESCAPE '!'", "r = 1.5",
                       "NOT -n * 2 / r BETWEEN .5e1 AND 017 + 1f"})}};
}

}  // namespace koine::fuzz
