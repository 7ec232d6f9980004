#include "base/digest.h"

#include <openssl/evp.h>

#include <bit>
#include <memory>
#include <string>

#include "base/check.h"

namespace koine {
namespace {

template <typename Digest>
Digest digest_with(const EVP_MD* method, ByteView bytes) {
  std::array<unsigned char, sizeof(Digest)> digest{};
  KOINE_CHECK(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, method, nullptr) == 1);
  return std::bit_cast<Digest>(digest);
}

using MacContext = std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)>;

MacContext new_hmac_context() {
  static EVP_MAC* const method = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  MacContext context(EVP_MAC_CTX_new(method), EVP_MAC_CTX_free);
  std::string digest = "SHA256";
  const std::array settings{OSSL_PARAM_construct_utf8_string("digest", digest.data(), 0),
                            OSSL_PARAM_construct_end()};
  KOINE_CHECK(context && EVP_MAC_CTX_set_params(context.get(), settings.data()) == 1);
  return context;
}

const unsigned char* unsigned_data(ByteView bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace

// Each method is looked up once, because that costs more than hashing a short message.

Md5Digest md5(ByteView bytes) {
  // It is only a checksum here, so a system's FIPS rule need not apply.
  static const EVP_MD* const method = EVP_MD_fetch(nullptr, "MD5", "-fips");
  return digest_with<Md5Digest>(method, bytes);
}

Sha1Digest sha1(ByteView bytes) {
  static const EVP_MD* const method = EVP_MD_fetch(nullptr, "SHA1", "-fips");
  return digest_with<Sha1Digest>(method, bytes);
}

Sha256Digest sha256(ByteView bytes) {
  static const EVP_MD* const method = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return digest_with<Sha256Digest>(method, bytes);
}

Sha256Digest hmac_sha256(ByteView key, ByteView bytes) {
  std::array<unsigned char, sizeof(Sha256Digest)> digest{};
  thread_local const MacContext context = new_hmac_context();
  // Given no pointer, OpenSSL would use the last key again.
  KOINE_CHECK(EVP_MAC_init(context.get(), unsigned_data(key.empty() ? "" : key), key.size(),
                           nullptr) == 1 &&
              EVP_MAC_update(context.get(), unsigned_data(bytes), bytes.size()) == 1 &&
              EVP_MAC_final(context.get(), digest.data(), nullptr, digest.size()) == 1);
  return std::bit_cast<Sha256Digest>(digest);
}

}  // namespace koine
