#include "doors/bmq/commons.h"

#include "access/unique.h"

namespace koine::bmq {

Commons::Commons(Settings settings) : settings_(std::move(settings)), guids_(unique_number()) {}

Usage Commons::usage_of(const std::string& queue) const {
  const auto found = usage_.find(queue);
  return found == usage_.end() ? Usage{} : found->second;
}

void Commons::remove_usage(const std::string& queue, Usage usage) {
  Usage& left = usage_[queue];
  left.remove(usage);
  if (left.is_none()) usage_.erase(queue);
}

}  // namespace koine::bmq
