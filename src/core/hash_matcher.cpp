#include "core/hash_matcher.h"

#include <cmath>
#include <map>

#include "base/packing/crc32c.h"
#include "base/text.h"

namespace koine {
namespace {

/// Evenly spread between 0 and 1, and never either.
double draw(std::uint32_t message_hash, std::uint32_t destination_hash) {
  std::uint64_t mixed = (std::uint64_t{message_hash} << 32) | destination_hash;
  for (int round = 0; round < 3; ++round) mixed = (mixed ^ (mixed >> 31)) * 0x9e37'79b9'7f4a'7c15;
  return std::ldexp(static_cast<double>(mixed >> 12) + 0.5, -52);
}

class HashMatcher final : public Matcher {
 public:
  explicit HashMatcher(const ExchangeSpec& spec)
      : source_(spec.hash_source), header_(spec.hash_header) {}

  [[nodiscard]] bool accepts(std::string_view key, const Table& /*arguments*/) const override {
    return parse_integer<std::uint32_t>(key).value_or(0) > 0;
  }

  void add(Binding& binding) override {
    shares_.emplace(
        &binding,
        Share{&binding, crc32c(binding.destination->name),
              static_cast<double>(parse_integer<std::uint32_t>(binding.key).value_or(1))});
  }

  void remove(Binding& binding) override { shares_.erase(&binding); }

  void match(std::string_view key, Routable& message, std::vector<Destination*>& found) override {
    if (shares_.empty()) return;
    const std::uint32_t hash =
        source_ == HashSource::Key ? crc32c(key) : crc32c(hashed_part(message.message()));
    const Share* best = nullptr;
    double best_score = 0;
    for (const auto& [binding, share] : shares_) {
      const double score = -share.weight / std::log(draw(hash, share.name_hash));
      if (best != nullptr && score <= best_score) continue;
      best = &share;
      best_score = score;
    }
    found.push_back(best->binding->destination);
  }

 private:
  struct Share {
    const Binding* binding = nullptr;
    std::uint32_t name_hash = 0;
    double weight = 1;
  };

  [[nodiscard]] std::string hashed_part(const Message& message) const {
    if (source_ == HashSource::MessageId) return message.message_id.value_or("");
    if (source_ == HashSource::CorrelationId) return message.correlation_id.value_or("");
    if (source_ == HashSource::Timestamp) {
      return to_text({message.timestamp.value_or(WallTime{})}).value_or("");
    }
    const Value* header = find_field(message.headers, header_);
    return header != nullptr ? to_text(*header).value_or("") : "";
  }

  HashSource source_;
  std::string header_;
  std::map<const Binding*, Share> shares_;
};

}  // namespace

std::unique_ptr<Matcher> make_hash_matcher(const ExchangeSpec& spec) {
  return std::make_unique<HashMatcher>(spec);
}

}  // namespace koine
