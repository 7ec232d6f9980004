#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/binding.h"
#include "message/codec.h"

namespace koine {

/// A message on its way through exchanges. Its head is decoded only if one of them asks.
class Routable {
 public:
  Routable(const RawMessage& raw, const Codecs& codecs) : raw_(raw), codecs_(codecs) {}

  const Message& message() {
    if (!message_) message_ = codecs_.decode(raw_);
    return *message_;
  }
  /// Whether its route depends on more than its key.
  [[nodiscard]] bool was_read() const { return message_.has_value(); }

 private:
  const RawMessage& raw_;
  const Codecs& codecs_;
  std::optional<Message> message_;
};

/// The bindings of one exchange, arranged for its type.
class Matcher {
 public:
  virtual ~Matcher() = default;

  [[nodiscard]] virtual bool accepts(std::string_view /*key*/, const Table& /*arguments*/) const {
    return true;
  }
  virtual void add(Binding& binding) = 0;
  virtual void remove(Binding& binding) = 0;
  /// Appends the destination of each binding that matches.
  virtual void match(std::string_view key, Routable& message, std::vector<Destination*>& found) = 0;
};

/// Null for a type that this version does not know.
[[nodiscard]] std::unique_ptr<Matcher> make_matcher(const ExchangeSpec& spec);

}  // namespace koine
