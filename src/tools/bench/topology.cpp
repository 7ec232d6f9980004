#include "tools/bench/topology.h"

#include <algorithm>
#include <span>

namespace koine::bench {
namespace {

/// Requests go in batches, so that thousands of them do not each wait for a disk sync.
constexpr std::size_t requests_in_flight_max = 200;

using Names = std::span<const std::string>;

template <typename Reply, typename Item, typename ToRequest, typename OnReply>
Result<void> call_for_each(Amqp09Connection& connection, std::span<const Item> items,
                           ToRequest to_request, OnReply on_reply) {
  while (!items.empty()) {
    const auto batch = items.first(std::min(items.size(), requests_in_flight_max));
    for (const Item& item : batch) connection.send(to_request(item));
    for (std::size_t replies = 0; replies < batch.size(); ++replies) {
      const Result<Reply> reply = connection.await<Reply>();
      if (!reply) return reply.error();
      on_reply(*reply);
    }
    items = items.subspan(batch.size());
  }
  return {};
}

/// Adds to `messages` what the queues hold.
Result<void> declare_queues(Amqp09Connection& connection, const Options& options, Names names,
                            std::uint64_t& messages) {
  // Classic is left unsaid, for the brokers that know no queue types.
  const std::string arguments =
      options.queue_type == QueueType::Quorum
          ? amqp09::encode_table({{"x-queue-type", {std::string("quorum")}}})
          : "";
  return call_for_each<amqp09::QueueDeclareOk>(
      connection, names,
      [&](const std::string& name) {
        return amqp09::QueueDeclare{.queue = name, .durable = true, .arguments = {arguments}};
      },
      [&](const amqp09::QueueDeclareOk& declared) { messages += declared.message_count; });
}

Result<void> declare_exchange(Amqp09Connection& connection, const Options& options,
                              const Layout& layout) {
  KOINE_TRY(connection.call<amqp09::ExchangeDeclareOk>(amqp09::ExchangeDeclare{
      .exchange = layout.exchange,
      .type = options.exchange_type == ExchangeType::Topic ? "topic" : "fanout",
      .durable = true}));
  return call_for_each<amqp09::QueueBindOk>(
      connection, std::span(layout.bindings),
      [&](const Binding& binding) {
        return amqp09::QueueBind{.queue = layout.queues[binding.queue],
                                 .exchange = layout.exchange,
                                 .routing_key = binding.pattern};
      },
      [](const amqp09::QueueBindOk&) {});
}

Result<void> delete_queues(Amqp09Connection& connection, Names names) {
  return call_for_each<amqp09::QueueDeleteOk>(
      connection, names, [](const std::string& name) { return amqp09::QueueDelete{.queue = name}; },
      [](const amqp09::QueueDeleteOk&) {});
}

}  // namespace

Result<std::uint64_t> declare_topology(Amqp09Connection& connection, const Options& options,
                                       const Layout& layout) {
  std::uint64_t messages = 0;
  KOINE_TRY(declare_queues(connection, options, layout.queues, messages));
  KOINE_TRY(declare_queues(connection, options, layout.idle_queues, messages));
  if (!layout.kept_queue.empty()) {
    KOINE_TRY(declare_queues(connection, options, {&layout.kept_queue, 1}, messages));
  }
  if (!layout.exchange.empty()) KOINE_TRY(declare_exchange(connection, options, layout));
  return messages;
}

bool has_temporaries(const Options& options, const Layout& layout) {
  return options.queue.empty() || !layout.exchange.empty() || !layout.idle_queues.empty();
}

Result<void> delete_topology(Amqp09Connection& connection, const Options& options,
                             const Layout& layout) {
  if (!layout.exchange.empty()) {
    KOINE_TRY(connection.call<amqp09::ExchangeDeleteOk>(
        amqp09::ExchangeDelete{.exchange = layout.exchange}));
  }
  if (options.queue.empty()) KOINE_TRY(delete_queues(connection, layout.queues));
  return delete_queues(connection, layout.idle_queues);
}

}  // namespace koine::bench
