#include "admin/api/survey.h"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>

#include "core/exchange.h"
#include "core/state.h"

namespace koine::admin::api {

Handled<> Survey::go_on(const Call& call, const Visit& visit) {
  if (!next_) return {};
  OperatorHandle host = visit.operate();
  const auto& queues = host.state().queues();
  for (auto next = queues.lower_bound(*next_); next != queues.end(); ++next) {
    const Queue& queue = *next->second;
    next_ = queue.id + 1;
    if (host.may_see(queue)) {
      const Depth own = depth_of(queue);
      const Rates rates = queue.meter.rates(host.now().instant);
      depth += own;
      rows.push_back({queue.id, queue.name, own.total() + queue.tickets.size(),
                      rates.published + rates.delivered});
      const QueueRules& rules = queue.rules;
      if (rules.dead_letter_exchange == "" && rules.dead_letter_key) {
        dead_letter_queues_.insert(*rules.dead_letter_key);
      } else if (rules.dead_letter_exchange) {
        dead_letter_exchanges_.insert(*rules.dead_letter_exchange);
      }
    }
    if (call.is_slice_over()) return call.pause();
  }
  next_.reset();
  return {};
}

bool Survey::takes_dead_letters(const Queue& queue) const {
  return boost::algorithm::iends_with(queue.name, "dlq") ||
         boost::algorithm::iends_with(queue.name, "$DeadLetterQueue") ||
         dead_letter_queues_.contains(queue.name) ||
         std::ranges::any_of(queue.bindings, [this](const auto& it) {
           return dead_letter_exchanges_.contains(it.second.source->name);
         });
}

}  // namespace koine::admin::api
