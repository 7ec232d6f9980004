#include "doors/sqs/attempts.h"

namespace koine::sqs {

const Attempts::Attempt* Attempts::find(std::string_view key, WallTime now) const {
  const auto found = by_key_.find(key);
  return found != by_key_.end() && now < found->second.time + lifetime ? &found->second : nullptr;
}

void Attempts::add(const std::string& key, Attempt attempt) {
  const WallTime now = attempt.time;
  const auto [place, is_new] = by_key_.try_emplace(key);
  if (is_new) keys_.push_back(key);
  size_ += attempt.members.size() - place->second.members.size();
  place->second = std::move(attempt);
  for (; !keys_.empty(); keys_.pop_front()) {
    const auto oldest = by_key_.find(keys_.front());
    if (size_ <= size_max && now < oldest->second.time + lifetime) break;
    size_ -= oldest->second.members.size();
    by_key_.erase(oldest);
  }
}

void Attempts::forget_host(std::string_view host) {
  const std::string ending = " " + std::string(host);
  for (auto& [key, attempt] : by_key_) {
    if (key.ends_with(ending)) attempt.time = {};
  }
}

}  // namespace koine::sqs
