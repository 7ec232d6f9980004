#include "doors/amqp10/door.h"
#include "fuzz/client.h"
#include "fuzz/target.h"
#include "wire/amqp10/message_codec.h"
#include "wire/amqp10/values.h"

namespace koine::fuzz {
namespace amqp10_cases {
namespace {

using namespace amqp10;
using namespace std::string_literals;

std::string encode_value(const Value& value) {
  return written([&value](Writer& writer) { put_value(writer, value); });
}

/// What has been converted once comes through again unchanged.
void fuzz_value(ByteView input) {
  const std::optional<Value> value = ValueReader().read(Item::of({input}));
  std::ignore = to_property(Item::of({input}));
  if (!value) return;
  const std::string encoded = encode_value(*value);
  KOINE_CHECK(encode_value(ValueReader().read(Item::of({encoded})).value()) == encoded);
}

void fuzz_message(ByteView input) {
  std::ignore = is_sound_head(input);
  const Message any = amqp10::codec().decode({.head = input});
  for (const Style style : {Style::Artemis, Style::RabbitMq, Style::ServiceBus}) {
    Buffer head;
    write_head(head, any, style);
    KOINE_CHECK(is_sound_head(head.view()));
  }
  Incoming message;
  if (!parse_message(input, message)) return;
  const std::string head = std::string(message.front).append(message.footer);
  KOINE_CHECK(is_sound_head(head));
  std::ignore = amqp10::codec().find_header({.head = head}, "x-a");
  // The bare message can be put together again.
  const Sections sections = Sections::of(head);
  Buffer bare;
  bare.append(sections.properties.whole);
  bare.append(sections.application_properties.whole);
  sections.open_body(bare, message.body.size());
  bare.append(message.body);
  bare.append(sections.footer);
  KOINE_CHECK(input.ends_with(bare.view()));
}

Value any_values() {
  return {Table{{"a", {Array{{true}, {1.5}, {std::int8_t{-1}}, {WallTime()}, {Binary{"b"}}}}}}};
}

std::string message_with(const Table& properties, const Value& body, const Table& annotations = {},
                         const Properties& fields = {.group_id = "g"}) {
  return written([&](Writer& writer) {
    writer.put(Header{.durable = true, .ttl = 2000});
    for (const auto& [kind, table] : {std::pair(Descriptor::MessageAnnotations, &annotations),
                                      std::pair(Descriptor::ApplicationProperties, &properties)}) {
      writer.describe(kind);
      writer.map([&, &entries = *table] { put_entries(writer, entries); });
      if (kind == Descriptor::MessageAnnotations) writer.put(fields);
    }
    writer.describe(Descriptor::Value);
    put_value(writer, body);
  });
}

/// Writes what a client says, without waiting for any answer.
class Script {
 public:
  Script() {
    out_.append(sasl_header);
    say(SaslInit{{"PLAIN"}, Bytes{"\0a\0b"s}});
    out_.append(amqp_header);
    say(Open{.container_id = "c", .max_frame_size = frame_size_min});
    say(Begin{.incoming_window = 100});
  }

  template <Composite T>
  void say(const T& performative) {
    write_frame(out_, 0, performative);
  }

  std::uint32_t sender(const std::string& target) {
    say(Attach{.name = "s", .handle = handle_, .target = {target}});
    return handle_++;
  }

  std::uint32_t receiver(const Source& source) {
    say(Attach{.name = "r", .handle = handle_, .is_receiver = true, .source = {encode(source)}});
    say(Flow{.incoming_window = 100, .handle = handle_, .link_credit = 9});
    return handle_++;
  }

  std::uint32_t node(std::string_view address) {
    receiver({.address = address});
    return sender(encode(amqp10::Target{.address = address}));
  }

  void send(std::uint32_t handle, ByteView message, const std::string& state = {}) {
    const std::size_t start = begin_frame(
        out_, 0, Transfer{handle, delivery_++, Bytes{"t"}, 0, false, false, 0, {state}});
    out_.append(message);
    finish_frame(out_, start);
  }

  void settle(const std::string& state) { say(Disposition{true, 0, 20, false, {state}}); }
  [[nodiscard]] std::string text() const { return std::string(out_.view()); }

 private:
  Buffer out_;
  std::uint32_t handle_ = 0;
  std::uint32_t delivery_ = 0;
};

template <Composite T>
std::string control(const T& request) {
  return written([&request](Writer& writer) {
    writer.describe(Descriptor::Value);
    writer.put(request);
  });
}

std::string artemis_seed(std::string_view capability) {
  Script script;
  const std::string capabilities = encode(Symbol{capability});
  const std::uint32_t receiver =
      script.receiver({.address = "q", .durable = 2, .capabilities = {capabilities}});
  script.receiver({.address = "q", .distribution_mode = Symbol{"copy"}});
  script.receiver({.dynamic = true});
  const std::uint32_t sender = script.sender(encode(amqp10::Target{.address = "q"}));
  const std::uint32_t coordinator = script.sender(encode(Coordinator{}));
  script.send(sender, message_with({}, {std::string(600, 'x')}, {{"x-opt-delivery-delay", {0}}}));
  script.send(coordinator, control(Declare{}));
  script.settle(encode(Modified{true, false}));
  script.send(sender, message_with({}, any_values()), encode(TransactionalState{{"1"}}));
  script.settle(encode(TransactionalState{{"1"}, {encode(Rejected{})}}));
  script.send(coordinator, control(Discharge{{"1"}}));
  script.say(Detach{receiver, true});
  script.say(End{});
  return script.text();
}

std::string rabbitmq_seed() {
  Script script;
  const std::uint32_t node = script.node("/management");
  const auto ask = [&](std::string_view method, std::string_view path, const Table& body) {
    script.send(node, message_with({}, {body}, {}, {.to = path, .subject = method}));
  };
  ask("PUT", "/queues/q", {{"arguments", {Table{{"x-queue-type", {"stream"s}}}}}});
  ask("POST", "/bindings", {{"source", {"amq.topic"s}}, {"destination_queue", {"q"s}}});
  script.receiver({.address = "/queues/q"});
  script.send(script.sender(encode(amqp10::Target{})),
              message_with({}, {}, {}, {.to = "/exchanges/amq.topic"}));
  ask("DELETE", "/bindings/src=amq.topic;dstq=q;key=;args=", {});
  ask("DELETE", "/queues/q", {});
  return script.text();
}

std::string service_bus_seed(const std::string& entity, const std::string& filter) {
  Script script;
  script.send(script.node("$cbs"), message_with({{"operation", {"put-token"s}}}, {"token"s}));
  const std::uint32_t node = script.node(entity + "/$management");
  script.receiver({.address = entity, .filter = {filter}});
  const std::string message = message_with({}, {"body"s});
  script.send(script.sender(encode(amqp10::Target{.address = "q"})), message);
  const Table rule{{"sql-filter", {Table{{"expression", {"sys.Label = 'a'"s}}}}}};
  const Table body{{"from-sequence-number", {1}},
                   {"message-count", {5}},
                   {"session-id", {"g"s}},
                   {"sequence-numbers", {Array{{1}}}},
                   {"session-state", {Binary{"s"}}},
                   {"rule-name", {"r"s}},
                   {"rule-description", {rule}},
                   {"messages", {Array{{Table{{"message", {Binary{message}}}}}}}}};
  script.settle(encode(Modified{true, true}));
  for (const char* name :
       {"peek-message", "receive-by-sequence-number", "schedule-message", "set-session-state",
        "get-message-sessions", "add-rule", "enumerate-rules"}) {
    script.send(node, message_with({{"operation", {"com.microsoft:"s + name}}}, {body}));
  }
  return script.text();
}

void converse_in_amqp10(ByteView input) {
  amqp10::Commons commons;
  converse([&](Gate& gate, Link& link) { return amqp10::open_door(gate, link, commons); }, input);
}

std::vector<Target> all() {
  const std::string any_session = encode_map(
      [](Writer& it) { it.entry(Symbol{"com.microsoft:session-filter"}, std::nullopt); });
  return {{"amqp10_values",
           fuzz_value,
           {encode_value(any_values()), encode(std::vector<Symbol>{{"a"}})}},
          {"amqp10_messages",
           fuzz_message,
           {message_with({{"a", {1}}}, {"text"s}, {{"x-a", any_values()}}),
            message_with({}, any_values()), "\0\x53\x75\xa0\1x\0\x53\x78\xc1\1\0"s}},
          {"amqp10_door",
           converse_in_amqp10,
           {artemis_seed("queue"), artemis_seed("topic"), rabbitmq_seed(),
            service_bus_seed("q", ""), service_bus_seed("q/Subscriptions/s", any_session)}}};
}

}  // namespace
}  // namespace amqp10_cases

std::vector<Target> amqp10_targets() { return amqp10_cases::all(); }

}  // namespace koine::fuzz
