#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/context.h"

namespace koine {

/// Tells the messages that a queue's policy keeps out: the malformed, and the repeated.
class Screen {
 public:
  using Digest = std::array<char, 16>;

  explicit Screen(const Context& context) : context_(context) {}

  /// Why the queue's schema does not take the message. Empty if it does. It holds no value of the
  /// message's data.
  [[nodiscard]] static std::string violation_of(const Queue& queue, const RawMessage& message);

  /// Nothing if the queue has no window, or the message has no id.
  [[nodiscard]] std::optional<Digest> identity_of(const Queue& queue,
                                                  const RawMessage& message) const;
  /// `party` may be null.
  [[nodiscard]] bool is_duplicate(const Queue& queue, const Digest& identity,
                                  const RawMessage& message, const Party* party) const;
  void remember(const Queue& queue, const Digest& identity, Place place) const;
  /// The queue will take the message again, and its earlier attempts too.
  void forget(const Queue& queue, const RawMessage& message) const;
  /// For a message that will be screened later, when nothing shows any more who sent it.
  void forget_if_given_back(const Queue& queue, const RawMessage& message,
                            const Party& party) const;
  /// A worker that has given up a job may redrive it under the same id, which is then no duplicate.
  void forget_if_dead(const RawMessage& message) const;

 private:
  /// Whether the sender holds the copy that `tag` names, and so is about to settle that one.
  [[nodiscard]] bool is_given_back(const Queue& queue, std::uint64_t tag, const RawMessage& message,
                                   const Party& sender) const;
  [[nodiscard]] std::optional<std::uint64_t> tag_of(const Queue& queue,
                                                    const Digest& identity) const;
  void forget(const Queue& queue, const Digest& identity) const;
  void forget_attempts(const Queue& queue, std::string_view id, std::int64_t last) const;

  const Context& context_;
};

}  // namespace koine
