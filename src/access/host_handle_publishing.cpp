#include "access/host_handle.h"
#include "core/host.h"

namespace koine {

Answer<void> HostHandle::check_publish(std::string_view exchange) {
  KOINE_TRY(require_on_exchange(Right::Write, exchange));
  return host_.publisher().check_exchange(exchange);
}

Answer<PublishReceipt> HostHandle::publish(const RawMessage& message,
                                           const PublishOptions& options) {
  KOINE_TRY(require_on_exchange(Right::Write, message.exchange));
  std::size_t size = message.head.size() + message.body.size();
  for (const std::string& key : options.more_keys) size += varint_size_max + key.size();
  KOINE_TRY(admit(size));
  return publish_admitted(message, options);
}

Answer<PublishReceipt> HostHandle::send(std::string_view name, const RawMessage& message,
                                        const PublishOptions& options) {
  KOINE_TRY(require_on_queue(Right::Write, name));
  Queue* queue = host_.state().find_queue(name);
  if (queue == nullptr) return Error::QueueNotFound;
  KOINE_TRY(admit(message.head.size() + message.body.size()));
  const Answer<PublishReceipt> receipt = host_.publisher().send(*queue, message, options, &party_);
  if (receipt) hold(receipt->barrier);
  return receipt;
}

Answer<bool> HostHandle::cancel_delayed(std::string_view name, Offset ticket) {
  KOINE_TRY(require_on_queue(Right::Write, name));
  const Queue* queue = host_.state().find_queue(name);
  if (queue == nullptr) return Error::QueueNotFound;
  const bool was_there = host_.topology().cancel_delayed(*queue, ticket);
  hold_for_all();
  return was_there;
}

Answer<void> HostHandle::admit(std::size_t size) { return host_.recorder().admit(size); }

Answer<PublishReceipt> HostHandle::publish_admitted(const RawMessage& message,
                                                    const PublishOptions& options) {
  const Answer<PublishReceipt> receipt = host_.publisher().publish(message, options, &party_);
  if (receipt) hold(receipt->barrier);
  return receipt;
}

}  // namespace koine
