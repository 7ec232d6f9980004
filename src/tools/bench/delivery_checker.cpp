#include "tools/bench/delivery_checker.h"

#include <fmt/core.h>

namespace koine::bench {

DeliveryChecker::DeliveryChecker(std::vector<std::string> queues, std::size_t publishers,
                                 std::size_t consumers)
    : queues_(std::move(queues)),
      publishers_(publishers),
      consumers_(consumers),
      arrivals_(queues_.size() * publishers),
      next_min_(arrivals_.size() * consumers) {}

Result<void> DeliveryChecker::check_no_gaps() const {
  for (std::size_t stream = 0; stream < arrivals_.size(); ++stream) {
    if (arrivals_[stream].has_gap()) return loss(stream);
  }
  return {};
}

Failure DeliveryChecker::unknown_publisher(std::size_t queue, const Stamp& stamp) const {
  return {
      fmt::format("stray message: queue '{}' holds one from publisher {}, but --publishers is {}",
                  queues_[queue], stamp.publisher, publishers_)};
}

Failure DeliveryChecker::duplicate(std::size_t stream, std::uint64_t sequence) const {
  return {fmt::format("duplicate: {} came twice", describe(stream, sequence))};
}

Failure DeliveryChecker::disorder(std::size_t stream, std::uint64_t sequence,
                                  std::uint64_t overtaker) const {
  return {fmt::format("disorder: {} came after message {}", describe(stream, sequence), overtaker)};
}

Failure DeliveryChecker::loss(std::size_t stream) const {
  return {fmt::format("loss: {} never came, though later ones did",
                      describe(stream, arrivals_[stream].first_missing()))};
}

std::string DeliveryChecker::describe(std::size_t stream, std::uint64_t sequence) const {
  return fmt::format("message {} of publisher {} in queue '{}'", sequence, stream % publishers_,
                     queues_[stream / publishers_]);
}

}  // namespace koine::bench
