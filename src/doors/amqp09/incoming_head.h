#pragma once

#include <string>
#include <vector>

#include "doors/amqp09/session.h"
#include "wire/amqp09/properties.h"

namespace koine::amqp09 {

/// The properties of a message that is being published: the bytes to store, and what they ask of
/// the host. The bytes change only to lose a `BCC` header or to gain a direct reply address.
class IncomingHead {
 public:
  /// `properties` is `bytes`, parsed.
  Verdict read(ByteView bytes, const Properties& properties, const ChannelContext& channel);

  [[nodiscard]] ByteView bytes() const { return bytes_.view(); }
  /// Points into this.
  [[nodiscard]] const PublishOptions& options() const { return options_; }

 private:
  Verdict read_expiration(std::string_view text);
  /// Sets `without_hidden` if the headers have a `BCC`.
  Verdict read_copies(const RawTable& raw, std::optional<std::string>& without_hidden);

  Buffer bytes_;
  std::vector<std::string> more_keys_;
  PublishOptions options_;
};

}  // namespace koine::amqp09
