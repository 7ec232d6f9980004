#pragma once

#include <map>

#include "sdk/amqp10/receiver.h"
#include "sdk/amqp10/sender.h"

namespace koine::sdk::proton {

struct AccessKey {
  std::string name;
  std::string secret;
  /// A signature that was made elsewhere, to use in place of the key.
  std::string token;
  /// Of the signatures that are made here. Each is renewed halfway.
  std::chrono::seconds lifetime{};
};

/// Shows Service Bus's `$cbs` node a shared access signature for each entity that is used. A key
/// may be good for only one entity, so none is made for the whole namespace.
class Tokens {
 public:
  static Outcome<Tokens> attach(Client& client, AccessKey key);

  /// Returns once the broker has a signature for it that is not due for renewal.
  Outcome<void> authorize(std::string_view entity);

  /// Takes a step towards the same, without waiting.
  Outcome<void> refresh(std::string_view entity);

 private:
  struct Request {
    std::string entity;
    Instant renew_at;
  };

  Tokens(Link requests, Link replies, AccessKey key)
      : requests_(std::move(requests)), replies_(std::move(replies)), key_(std::move(key)) {}

  [[nodiscard]] bool is_due(std::string_view entity) const;
  Outcome<void> ask(std::string_view entity);
  Outcome<void> await_reply();
  Outcome<void> take_reply(const Arrival& reply);

  Sender requests_;
  Receiver replies_;
  AccessKey key_;
  /// There is one at a time, so the next reply is its own.
  std::optional<Request> pending_;
  std::map<std::string, Instant, std::less<>> renewals_;
};

}  // namespace koine::sdk::proton
