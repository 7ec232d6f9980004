#include "doors/amqp09/door.h"
#include "doors/stomp/door.h"
#include "fuzz/target.h"
#include "support/test_broker.h"
#include "wire/amqp09/content.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/method_codec.h"
#include "wire/stomp/message_codec.h"

namespace koine::fuzz {
namespace {

using namespace std::string_literals;
using OpenDoor = std::unique_ptr<Door> (*)(Gate&, Link&);

/// Sends its input a piece each turn, and reads all that it is sent.
class Client final : public test::Peer {
 public:
  Client(Gate& gate, OpenDoor open_door, ByteView input)
      : link_("fuzzer", [] {}), door_(open_door(gate, link_)), input_(input) {}

  bool take_turn() override {
    constexpr std::size_t piece_size = 61;
    link_.acknowledge_change();
    if (link_.stage() == Link::Stage::Closed) drop();
    if (!door_) return false;
    const std::size_t added = std::min(piece_size, input_.size() - offered_);
    offered_ += added;
    const std::size_t consumed =
        offered_ == 0 ? 0 : door_->receive(input_.substr(0, offered_)).consumed;
    KOINE_CHECK(consumed <= offered_);
    input_.remove_prefix(consumed);
    offered_ -= consumed;
    const bool is_woken = link_.stage() != Link::Stage::Closed && link_.take_wake();
    if (is_woken) door_->on_wake();
    const std::size_t sent = link_.sendable().size();
    if (sent > 0) link_.mark_sent(sent);
    return is_woken || added + consumed + sent > 0;
  }

  void drop() override { door_.reset(); }

 private:
  Link link_;
  std::unique_ptr<Door> door_;
  ByteView input_;
  std::size_t offered_ = 0;
};

void converse(OpenDoor open_door, ByteView input) {
  test::TestBroker broker(
      {.segment_size = 64 * kibibyte,
       .host = {.name = "/", .builtin_exchanges = amqp09::builtin_exchanges()}});
  broker.codecs().add(amqp09::codec());
  broker.codecs().add(stomp::codec());
  KOINE_CHECK(static_cast<bool>(broker.start()));
  Client client(broker.gate(), open_door, input);
  broker.attach(client);
  broker.run();
  broker.kill();
  // Nothing that a client says may leave a store that does not open.
  KOINE_CHECK(static_cast<bool>(broker.start()));
}

std::string amqp_conversation() {
  using namespace amqp09;
  Buffer out;
  out.append(protocol_header);
  write_method(out, 0, ConnectionStartOk{{}, "PLAIN", {"\0a\0b"s}, "en_US"});
  write_method(out, 0, ConnectionTuneOk{.channel_max = 8, .frame_max = frame_size_min});
  write_method(out, 0, ConnectionOpen{"/"});
  write_method(out, 1, ChannelOpen{});
  write_method(out, 1, ConfirmSelect{});
  const std::string arguments = encode_table({{"x-max-length", {std::int32_t{2}}}});
  write_method(out, 1, QueueDeclare{.queue = "q", .durable = true, .arguments = {arguments}});
  write_method(out, 1, QueueBind{.queue = "q", .exchange = "amq.topic", .routing_key = "a.#"});
  write_method(out, 1, BasicConsume{.queue = "q"});
  write_method(out, 1, BasicPublish{.exchange = "amq.topic", .routing_key = "a.b"});
  write_content(out, 1, "\0\0"s, std::string(200, 'x'), frame_size_min);
  write_method(out, 1, BasicAck{.multiple = true});
  return std::string(out.view());
}

}  // namespace

std::vector<Target> door_targets() {
  return {{"amqp_door",
           [](ByteView input) { converse(amqp09::open_door, input); },
           {amqp_conversation()}},
          {"stomp_door",
           [](ByteView input) { converse(stomp::open_door, input); },
           {"CONNECT\naccept-version:1.2\n\n\0"
            "SUBSCRIBE\nid:1\ndestination:/queue/q\nack:client\n\n\0"
            "BEGIN\ntransaction:t\n\n\0"
            "SEND\ndestination:/queue/q\ntransaction:t\nreply-to:/temp-queue/r\n\nhello\0"
            "COMMIT\ntransaction:t\nreceipt:1\n\n\0"
            "SEND\ndestination:/topic/a.b\npriority:3\n\nhello\0"
            "UNSUBSCRIBE\nid:1\n\n\0"
            "DISCONNECT\nreceipt:2\n\n\0"s}}};
}

}  // namespace koine::fuzz
