#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/base64.h"
#include "koine/cipher.h"
#include "koine/error.h"

namespace koine::sdk {
namespace {

constexpr int nonce_size = 12;
constexpr int tag_size = 16;
/// OpenSSL counts bytes in an `int`.
constexpr std::size_t field_size_max = gibibyte;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

void require_openssl(int status) {
  if (status != 1) throw Error("OpenSSL could not run AES-GCM");
}

const EVP_CIPHER* algorithm_for(std::size_t key_size) {
  switch (key_size) {
    case 16: return EVP_aes_128_gcm();
    case 24: return EVP_aes_192_gcm();
    case 32: return EVP_aes_256_gcm();
    default:
      throw Error(fmt::format(
          "an AES key is 16, 24 or 32 bytes, not {}; decode one that is in hexadecimal or base64",
          key_size));
  }
}

class AesGcm final : public Cipher {
 public:
  explicit AesGcm(std::string_view key) : algorithm_(algorithm_for(key.size())), key_(key) {}
  ~AesGcm() override { OPENSSL_cleanse(key_.data(), key_.size()); }

  std::string encrypt(std::string_view plain) const override {
    std::string sealed = std::string(nonce_size, '\0').append(plain).append(tag_size, '\0');
    require_openssl(RAND_bytes(bytes_of(sealed), nonce_size));
    if (!transform(sealed, true)) throw Error("OpenSSL could not encrypt");
    return encode_base64(sealed);
  }

  std::string decrypt(std::string_view encrypted) const override {
    std::optional<std::string> sealed = decode_base64(encrypted);
    if (!sealed || sealed->size() < nonce_size + tag_size) throw Error("it is no ciphertext");
    if (!transform(*sealed, false))
      throw Error("it was made with another key, or has been changed");
    return sealed->substr(nonce_size, sealed->size() - nonce_size - tag_size);
  }

 private:
  /// Works in place on nonce, text and tag. False if the tag does not fit.
  bool transform(std::string& sealed, bool encrypts) const {
    if (sealed.size() > field_size_max) throw Error("it is larger than 1 GiB");
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(
        EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* const context = owner.get();
    if (context == nullptr) throw std::bad_alloc();
    int size = static_cast<int>(sealed.size()) - nonce_size - tag_size;
    unsigned char* const text = bytes_of(sealed) + nonce_size;
    unsigned char* const tag = text + size;
    const auto* const key = reinterpret_cast<const unsigned char*>(key_.data());
    require_openssl(EVP_CipherInit(context, algorithm_, key, bytes_of(sealed), encrypts ? 1 : 0));
    require_openssl(EVP_CipherUpdate(context, text, &size, text, size));
    if (!encrypts)
      require_openssl(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, tag_size, tag));
    if (EVP_CipherFinal_ex(context, tag, &size) != 1) return false;
    if (encrypts)
      require_openssl(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, tag_size, tag));
    return true;
  }

  const EVP_CIPHER* algorithm_;
  std::string key_;
};

}  // namespace

std::shared_ptr<Cipher> aes_gcm(std::string_view key) { return std::make_shared<AesGcm>(key); }

}  // namespace koine::sdk
