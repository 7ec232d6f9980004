#include "admin/catalog/policy.h"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "access/arguments.h"
#include "base/digest.h"
#include "base/hex.h"
#include "base/text.h"

namespace koine {
namespace {

using Scope = Policy::Scope;

bool covers(Scope scope, Scope object) {
  return scope == object || scope == Scope::All ||
         (scope == Scope::Queues && object != Scope::Exchanges);
}

bool fits_template(std::string_view name_template, std::string_view name) {
  const std::size_t at = name_template.find(queue_placeholder);
  if (at == std::string_view::npos) return name == name_template;
  return name.size() > name_template.size() - queue_placeholder.size() &&
         name.starts_with(name_template.substr(0, at)) &&
         name.ends_with(name_template.substr(at + queue_placeholder.size()));
}

/// Under the same policy, dead letters would expire and die again.
bool takes_dead_letters(const Handling& handling, std::string_view queue) {
  if (handling.dead_letter_queue.empty() && handling.spare_queue.empty()) return false;
  return fits_template(handling.dead_letter_queue, queue) ||
         fits_template(handling.spare_queue, queue) ||
         boost::algorithm::iends_with(queue, "/$DeadLetterQueue");
}

}  // namespace

Result<void> Policy::set_pattern(const std::string& text) {
  const Result<NamePattern> compiled = NamePattern::compile(text);
  KOINE_TRY(compiled);
  pattern = *compiled;
  pattern_text = text;
  return {};
}

bool Policy::applies_to(std::string_view object_name, Scope object) const {
  KOINE_CHECK(pattern.has_value());
  return covers(scope, object) && pattern->matches(object_name) &&
         (object == Scope::Exchanges || !takes_dead_letters(handling, object_name));
}

std::string fill_template(std::string name_template, std::string_view queue) {
  const std::size_t at = name_template.find(queue_placeholder);
  if (at == std::string::npos) return name_template;
  const std::size_t room = name_size_max + queue_placeholder.size() - name_template.size();
  std::string part(queue);
  if (part.size() > room) {
    const std::string mark = "-" + to_hex(view_of(sha256(queue)).substr(0, 8));
    part = std::string(shortened(queue, room - mark.size())) + mark;
  }
  return name_template.replace(at, queue_placeholder.size(), part);
}

Scope scope_of(const QueueSpec& spec) {
  switch (type_of(spec)) {
    case QueueType::Classic: return Scope::ClassicQueues;
    case QueueType::Quorum: return Scope::QuorumQueues;
    case QueueType::Stream: return Scope::Streams;
  }
  KOINE_UNREACHABLE();
}

const Policy* best_policy(std::span<const Policy> policies, std::string_view name, Scope object,
                          bool is_operator) {
  const Policy* found = nullptr;
  for (const Policy& policy : policies) {
    if (policy.is_operator != is_operator) continue;
    if (found != nullptr && policy.priority <= found->priority) continue;
    if (policy.applies_to(name, object)) found = &policy;
  }
  return found;
}

}  // namespace koine
