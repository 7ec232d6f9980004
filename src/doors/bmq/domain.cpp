#include "doors/bmq/domain.h"

#include <fmt/core.h>

#include "wire/bmq/uri.h"

namespace koine::bmq {

Filter Domain::subscription_of(std::string_view app_id) const {
  const auto found = subscriptions.find(app_id);
  return found == subscriptions.end() ? Filter() : found->second;
}

Domains stock_domains() {
  const Domain priority;
  const Domain fan_out{.mode = Mode::FanOut, .app_ids = {"foo", "bar", "baz"}};
  const Domain broadcast{.mode = Mode::Broadcast};
  return {{std::string(shared_domain), priority},     {"bmq.test.mem.priority", priority},
          {"bmq.test.mem.fanout", fan_out},           {"bmq.test.mem.broadcast", broadcast},
          {"bmq.test.mmap.priority", priority},       {"bmq.test.mmap.fanout", fan_out},
          {"bmq.test.persistent.priority", priority}, {"bmq.test.persistent.priority.sc", priority},
          {"bmq.test.persistent.fanout", fan_out},    {"bmq.test.persistent.fanout.sc", fan_out}};
}

std::string queue_name_of(const Uri& uri) {
  if (!uri.tier.empty()) return fmt::format("{}.~{}/{}", uri.domain, uri.tier, uri.queue);
  return uri.domain == shared_domain ? uri.queue : fmt::format("{}/{}", uri.domain, uri.queue);
}

std::string_view domain_name_of(std::string_view queue) {
  const std::size_t slash = queue.find('/');
  if (slash == std::string_view::npos) return shared_domain;
  return queue.substr(0, std::min(slash, queue.find(".~")));
}

}  // namespace koine::bmq
