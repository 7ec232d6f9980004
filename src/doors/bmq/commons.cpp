#include "doors/bmq/commons.h"

#include <random>

namespace koine::bmq {
namespace {

std::uint64_t random_client_id() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>()(random);
}

}  // namespace

Commons::Commons(Settings settings) : settings_(std::move(settings)), guids_(random_client_id()) {}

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
