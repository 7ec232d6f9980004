#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace koine::sdk {

/// Encrypts the fields that a schema marks `x-gdpr-sensitive`. Any thread may call it.
class Cipher {
 public:
  virtual ~Cipher() = default;

  /// Gives UTF-8 text.
  [[nodiscard]] virtual std::string encrypt(std::string_view plain) const = 0;
  /// Throws if `encrypted` was not made with this key.
  [[nodiscard]] virtual std::string decrypt(std::string_view encrypted) const = 0;
};

/// AES-GCM with a key of 16, 24 or 32 bytes. It writes nonce, ciphertext and tag in base64.
[[nodiscard]] std::shared_ptr<Cipher> aes_gcm(std::string_view key);

}  // namespace koine::sdk
