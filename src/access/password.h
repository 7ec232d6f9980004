#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace koine {

/// Recognises a password without holding it. Any thread may use one.
class StoredPassword {
 public:
  /// Quick to check, and so not for a disk.
  static StoredPassword in_memory(std::string_view password);
  /// Takes what `hash_password` gives, or one of RabbitMQ's hashes. A failure does not repeat it.
  static Result<StoredPassword> from_hash(std::string_view hash);

  /// Whether `matches` takes too long for the loop.
  [[nodiscard]] bool is_slow() const { return kind_ == Kind::Argon2id; }
  [[nodiscard]] bool matches(std::string_view password) const;
  /// What `from_hash` was given. Empty for one that is only in memory.
  [[nodiscard]] std::string hash() const;
  /// As RabbitMQ's definitions name it.
  [[nodiscard]] std::string_view algorithm() const;

  bool operator==(const StoredPassword&) const = default;

 private:
  enum class Kind : std::uint8_t { Argon2id, Sha256, Sha512, Md5 };

  StoredPassword(Kind kind, std::string salt, std::string hash)
      : kind_(kind), salt_(std::move(salt)), hash_(std::move(hash)) {}

  [[nodiscard]] std::string salted_digest(std::string_view password) const;

  Kind kind_;
  /// Empty for Argon2id, whose hash is text that includes it.
  std::string salt_;
  std::string hash_;
};

/// Argon2id with a random salt, as text. Slow.
Result<std::string> hash_password(std::string_view password);

/// Takes a time that does not depend on where the two differ.
[[nodiscard]] bool is_same_secret(std::string_view one, std::string_view other);

}  // namespace koine
