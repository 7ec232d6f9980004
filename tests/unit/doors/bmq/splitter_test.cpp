#include "doors/bmq/splitter.h"

#include <gtest/gtest.h>

#include "wire/bmq/control_codec.h"

namespace koine::bmq::splitter_test {
namespace {

using Told = std::vector<std::string>;

/// Offers `input` in pieces that end at `cuts`, and tells what was found.
Told split(ByteView input, const std::vector<std::size_t>& cuts) {
  Splitter splitter(kibibyte);
  Told told;
  std::size_t consumed = 0;
  for (const std::size_t cut : cuts) {
    ByteView rest = input.substr(consumed, cut - consumed);
    for (auto piece = splitter.take(rest); !std::holds_alternative<NeedMore>(piece);
         piece = splitter.take(rest)) {
      if (const auto* bad = std::get_if<Malformed>(&piece)) return {std::string(bad->reason)};
      if (const auto* put = std::get_if<DataMessage>(&piece)) told.emplace_back(put->content);
      if (const auto* one = std::get_if<Confirm>(&piece)) told.push_back(to_hex(one->guid));
      if (std::holds_alternative<Event>(piece)) told.emplace_back("event");
      if (std::holds_alternative<Splitter::OversizedPut>(piece)) told.emplace_back("oversized");
    }
    consumed = cut - rest.size();
    EXPECT_LT(rest.size(), kibibyte);
  }
  return told;
}

TEST(BmqSplitter, FindsTheSameAtEverySplitPoint) {
  const std::array confirms{Confirm{.guid = derive_guid(1, 1)}, Confirm{.guid = derive_guid(1, 2)}};
  Buffer out;
  write_event(out, EventType::Put, [&] {
    write_put(out, {.payload = "alice"});
    write_put(out, {.payload = "bob"});
  });
  write_event(out, EventType::Put, [] {});
  write_confirms(out, confirms);
  out.append(heartbeat_response);
  write_control(out, Encoding::Ber, {1, Disconnect{}});
  const Told all{"alice", "bob",  to_hex(confirms[0].guid), to_hex(confirms[1].guid),
                 "event", "event"};
  for (std::size_t cut = 0; cut <= out.size(); ++cut) {
    EXPECT_EQ(split(out.view(), {cut, out.size()}), all) << cut;
  }
}

TEST(BmqSplitter, PassesOverAnOversizedPutWithoutHoldingIt) {
  Buffer out;
  write_event(out, EventType::Put, [&] {
    write_put(out, {.payload = std::string(2 * mebibyte, 'x')});
    write_put(out, {.payload = "alice"});
  });
  EXPECT_EQ(split(out.view(), {20, 100, mebibyte, out.size()}), (Told{"oversized", "alice"}));
}

}  // namespace
}  // namespace koine::bmq::splitter_test
