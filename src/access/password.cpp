#include "access/password.h"

#include <openssl/evp.h>
#include <sodium.h>

#include <array>

#include "base/base64.h"
#include "base/bytes.h"
#include "base/text.h"

namespace koine {
namespace {

constexpr std::size_t rabbitmq_salt_size = 4;
constexpr std::size_t md5_size = 16;
constexpr std::size_t hashing_memory_max = gibibyte;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

void start_sodium() { KOINE_CHECK(sodium_init() >= 0); }

Result<void> check_argon2id(const std::string& hash) {
  if (crypto_pwhash_argon2id_str_needs_rehash(hash.c_str(), 1, mebibyte) < 0) {
    return Failure{"is not a whole Argon2id hash; make one with `koine hash-password`"};
  }
  const std::size_t start = hash.find("$m=") + 3;
  const auto memory_kib = parse_integer<std::size_t>(hash.substr(start, hash.find(',') - start));
  if (!memory_kib || *memory_kib > hashing_memory_max / kibibyte) {
    return Failure{"needs more than 1 GiB of memory for each login"};
  }
  return {};
}

}  // namespace

StoredPassword StoredPassword::in_memory(std::string_view password) {
  start_sodium();
  StoredPassword stored(Kind::Sha256, std::string(16, 0), "");
  randombytes_buf(stored.salt_.data(), stored.salt_.size());
  stored.hash_ = stored.salted_digest(password);
  return stored;
}

Result<StoredPassword> StoredPassword::from_hash(std::string_view hash) {
  start_sodium();
  if (hash.starts_with(crypto_pwhash_argon2id_STRPREFIX)) {
    KOINE_TRY(check_argon2id(std::string(hash)));
    return StoredPassword(Kind::Argon2id, "", std::string(hash));
  }
  // RabbitMQ's are the salt and then the digest, whose length tells the algorithm.
  const std::string bytes = decode_base64(hash).value_or("");
  const auto salted = [&bytes](Kind kind) {
    return StoredPassword(kind, bytes.substr(0, rabbitmq_salt_size),
                          bytes.substr(rabbitmq_salt_size));
  };
  switch (bytes.size()) {
    case rabbitmq_salt_size + crypto_hash_sha256_BYTES: return salted(Kind::Sha256);
    case rabbitmq_salt_size + crypto_hash_sha512_BYTES: return salted(Kind::Sha512);
    case rabbitmq_salt_size + md5_size: return salted(Kind::Md5);
    default:
      return Failure{
          "is neither an Argon2id hash nor one of RabbitMQ's; make one with `koine hash-password`"};
  }
}

bool StoredPassword::matches(std::string_view password) const {
  if (kind_ != Kind::Argon2id) return is_same_secret(hash_, salted_digest(password));
  const std::string copy(password);  // An empty view may be null, which libsodium forbids.
  return crypto_pwhash_argon2id_str_verify(hash_.c_str(), copy.data(), copy.size()) == 0;
}

std::string StoredPassword::hash() const {
  if (kind_ == Kind::Argon2id) return hash_;
  return salt_.size() == rabbitmq_salt_size ? encode_base64(salt_ + hash_) : "";
}

std::string_view StoredPassword::algorithm() const {
  switch (kind_) {
    case Kind::Argon2id: return "argon2id";
    case Kind::Sha256: return "rabbit_password_hashing_sha256";
    case Kind::Sha512: return "rabbit_password_hashing_sha512";
    case Kind::Md5: return "rabbit_password_hashing_md5";
  }
  KOINE_UNREACHABLE();
}

std::string StoredPassword::salted_digest(std::string_view password) const {
  std::string input = salt_ + std::string(password);
  std::string digest(crypto_hash_sha512_BYTES, 0);
  if (kind_ == Kind::Sha512) {
    crypto_hash_sha512(bytes_of(digest), bytes_of(input), input.size());
  } else if (kind_ == Kind::Sha256) {
    crypto_hash_sha256(bytes_of(digest), bytes_of(input), input.size());
    digest.resize(crypto_hash_sha256_BYTES);
  } else {
    // Where MD5 is forbidden the digest is empty, and matches nothing.
    const int status =
        EVP_Digest(input.data(), input.size(), bytes_of(digest), nullptr, EVP_md5(), nullptr);
    digest.resize(status == 1 ? md5_size : 0);
  }
  return digest;
}

Result<std::string> hash_password(std::string_view password) {
  if (password.empty()) return Failure{"the password is empty"};
  start_sodium();
  std::array<char, crypto_pwhash_argon2id_STRBYTES> hash{};
  if (crypto_pwhash_argon2id_str(hash.data(), password.data(), password.size(),
                                 crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                 crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE) != 0) {
    return Failure{"there is not enough memory to hash the password"};
  }
  return std::string(hash.data());
}

bool is_same_secret(std::string_view one, std::string_view other) {
  return one.size() == other.size() && sodium_memcmp(one.data(), other.data(), one.size()) == 0;
}

}  // namespace koine
