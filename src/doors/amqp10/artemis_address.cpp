#include "doors/amqp10/artemis_address.h"

#include "access/arguments.h"

namespace koine::amqp10::artemis {
namespace {

Answer<QueueInfo> look_at(HostHandle& handle, std::string_view name, Right right) {
  if (right == Right::Write) return handle.peek_destination(name);
  KOINE_TRY(handle.check_read(name));
  return handle.peek_queue(name);
}

std::string_view strip_scheme(std::string_view text, Expectation& expected) {
  for (const auto& [scheme, kind] :
       {std::pair<std::string_view, QueueKind>("queue://", QueueKind::Work),
        std::pair<std::string_view, QueueKind>("topic://", QueueKind::Topic)}) {
    if (!text.starts_with(scheme)) continue;
    expected.kind = kind;
    return text.substr(scheme.size());
  }
  return text;
}

}  // namespace

Expectation Expectation::of_terminus(Encoded capabilities) {
  const Item asked = Item::of(capabilities);
  if (asked.includes("temporary-topic")) return {QueueKind::Topic, true};
  if (asked.includes("temporary-queue")) return {QueueKind::Work, true};
  if (asked.includes("topic")) return {QueueKind::Topic};
  return asked.includes("queue") ? Expectation{QueueKind::Work} : Expectation{};
}

Expectation Expectation::of_message(const Item& annotations) {
  if (const auto type = annotations.find("x-opt-jms-dest").as_unsigned()) {
    return {*type % 2 == 0 ? QueueKind::Work : QueueKind::Topic, *type >= 2};
  }
  const auto routing = annotations.find("x-opt-routing-type").as_unsigned();
  return routing ? Expectation{*routing == 0 ? QueueKind::Topic : QueueKind::Work} : Expectation{};
}

Result<Address, Refusal> open_address(HostHandle& handle, std::string_view text,
                                      Expectation expected, Right right) {
  Address address{std::string(strip_scheme(text, expected))};
  if (const std::size_t colons = address.queue.find("::");
      colons != std::string::npos && !look_at(handle, address.queue, right)) {
    address.group = address.queue.substr(colons + 2);
    address.queue.resize(colons);
    const Answer<QueueInfo> first = look_at(handle, address.queue, right);
    // An anycast queue has a name of its own, and that is all it needs here.
    if ((first ? first->spec->kind : expected.kind) != QueueKind::Topic) {
      address.queue = std::exchange(address.group, "");
    }
  }
  Answer<QueueInfo> info = look_at(handle, address.queue, right);
  if (!info && info.error() == Error::QueueNotFound && !expected.is_temporary &&
      !address.queue.starts_with(reserved_prefix)) {
    info = handle.create_queue(address.queue,
                               {.kind = expected.kind.value_or(QueueKind::Work), .implicit = true});
  }
  KOINE_TRY(to_handled(info, text));
  address.kind = info->spec->kind;
  const bool is_topic = address.kind == QueueKind::Topic;
  if (expected.kind && address.group.empty() && (expected.kind == QueueKind::Topic) != is_topic) {
    return refuse(condition::illegal_state, "{} is a {}", in_quotes(text),
                  is_topic ? "topic, not a queue" : "queue, not a topic");
  }
  return address;
}

}  // namespace koine::amqp10::artemis
