#pragma once

#include <cstdint>
#include <memory>

namespace koine {

struct QuotaLimits {
  std::uint64_t messages = UINT64_MAX;
  /// Of bodies.
  std::uint64_t bytes = UINT64_MAX;

  bool operator==(const QuotaLimits&) const = default;
};

/// Counts all that one queue, or several, retain, whether or not it has been delivered.
class Quota {
 public:
  enum class Excess : std::uint8_t { None, Messages, Bytes };

  /// What counts here also counts against `shared`, which may be null.
  explicit Quota(QuotaLimits limits, std::shared_ptr<Quota> shared = nullptr)
      : limits_(limits), shared_(std::move(shared)) {}
  Quota(const Quota&) = delete;
  Quota& operator=(const Quota&) = delete;
  ~Quota() {
    if (shared_) shared_->remove(messages_, bytes_);
  }

  /// Which limit `count` more messages, with that size of bodies in all, would pass.
  [[nodiscard]] Excess excess_with(std::uint64_t body_size, std::uint64_t count = 1) const {
    if (messages_ + count > limits_.messages) return Excess::Messages;
    if (bytes_ + body_size > limits_.bytes) return Excess::Bytes;
    return shared_ ? shared_->excess_with(body_size, count) : Excess::None;
  }

  [[nodiscard]] std::uint64_t usual_size() const { return messages_ > 0 ? bytes_ / messages_ : 0; }

  void add(std::uint64_t messages, std::uint64_t bytes) {
    messages_ += messages;
    bytes_ += bytes;
    if (shared_) shared_->add(messages, bytes);
  }

  void remove(std::uint64_t messages, std::uint64_t bytes) {
    messages_ -= messages;
    bytes_ -= bytes;
    if (shared_) shared_->remove(messages, bytes);
  }

 private:
  QuotaLimits limits_;
  std::shared_ptr<Quota> shared_;
  std::uint64_t messages_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace koine
