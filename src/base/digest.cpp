#include "base/digest.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <bit>

#include "base/check.h"

namespace koine {
namespace {

template <typename Digest>
Digest digest_with(const EVP_MD* method, ByteView bytes) {
  std::array<unsigned char, sizeof(Digest)> digest{};
  KOINE_CHECK(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, method, nullptr) == 1);
  return std::bit_cast<Digest>(digest);
}

// Each method is looked up once, because that costs more than hashing a short message.
const EVP_MD* sha256_method() {
  static const EVP_MD* const method = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return method;
}

}  // namespace

Md5Digest md5(ByteView bytes) {
  // It is only a checksum here, so a system's FIPS rule need not apply.
  static const EVP_MD* const method = EVP_MD_fetch(nullptr, "MD5", "-fips");
  return digest_with<Md5Digest>(method, bytes);
}

Sha1Digest sha1(ByteView bytes) {
  static const EVP_MD* const method = EVP_MD_fetch(nullptr, "SHA1", "-fips");
  return digest_with<Sha1Digest>(method, bytes);
}

Sha256Digest sha256(ByteView bytes) { return digest_with<Sha256Digest>(sha256_method(), bytes); }

Sha256Digest hmac_sha256(ByteView key, ByteView bytes) {
  std::array<unsigned char, sizeof(Sha256Digest)> digest{};
  KOINE_CHECK(HMAC(sha256_method(), key.data(), static_cast<int>(key.size()),
                   reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                   digest.data(), nullptr) != nullptr);
  return std::bit_cast<Sha256Digest>(digest);
}

}  // namespace koine
