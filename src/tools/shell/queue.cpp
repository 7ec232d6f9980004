#include "tools/shell/queue.h"

#include <fmt/core.h>

namespace koine::shell {

std::string Queue::label() const {
  return fmt::format("[ uri = {} correlationId = [ autoValue = {} ] ]", uri.text(), number);
}

bmq::HandleParameters Queue::handle() const {
  bmq::HandleParameters handle{.uri = uri.text(),
                               .queue_id = id,
                               .flags = (flags.read ? bmq::open_flag::read : 0) |
                                        (flags.write ? bmq::open_flag::write : 0) |
                                        (flags.ack ? bmq::open_flag::ack : 0),
                               .read_count = flags.read ? 1 : 0,
                               .write_count = flags.write ? 1 : 0};
  if (!uri.app_id.empty()) handle.sub_id_info = {sub_id(), uri.app_id};
  return handle;
}

bmq::ConfigureStream Queue::configuration(
    std::vector<bmq::StreamSubscription> subscriptions) const {
  bmq::ConfigureStream request{id, {.subscriptions = std::move(subscriptions)}};
  if (!uri.app_id.empty()) request.stream.app_id = uri.app_id;
  return request;
}

std::vector<bmq::StreamSubscription> subscriptions_of(const Reading& reading) {
  std::vector<Subscription> wanted = reading.subscriptions;
  if (wanted.empty()) wanted.emplace_back();
  std::vector<bmq::StreamSubscription> subscriptions;
  for (Subscription& one : wanted) {
    const auto version =
        one.expression.empty() ? bmq::ExpressionVersion::Undefined : bmq::ExpressionVersion::One;
    const bmq::ConsumerInfo consumer{
        .max_unconfirmed_messages = one.messages_max.value_or(reading.messages_max),
        .max_unconfirmed_bytes = one.bytes_max.value_or(reading.bytes_max),
        .priority = static_cast<std::int32_t>(one.priority.value_or(reading.priority)),
        .priority_count = 1};
    subscriptions.push_back(
        {.expression = {version, std::move(one.expression)}, .consumers = {consumer}});
  }
  return subscriptions;
}

}  // namespace koine::shell
