#include "access/gate.h"

#include <sodium.h>

#include <array>

#include "core/host.h"

namespace koine {
namespace {

/// Digests have one length, so comparing them takes the same time whatever the password.
std::string digest_of(std::string_view password) {
  std::string digest(crypto_generichash_BYTES, 0);
  crypto_generichash(reinterpret_cast<unsigned char*>(digest.data()), digest.size(),
                     reinterpret_cast<const unsigned char*>(password.data()), password.size(),
                     nullptr, 0);
  return digest;
}

}  // namespace

void Gate::add_host(Host& host) { hosts_[host.name()] = &host; }

void Gate::add_user(std::string_view name, std::string_view password) {
  password_digests_[std::string(name)] = digest_of(password);
}

Result<Principal, Denial> Gate::log_in(std::string_view user, std::string_view password) const {
  if (is_open_to_all()) return Principal(user);
  const std::string digest = digest_of(password);
  const auto known = password_digests_.find(user);
  if (known == password_digests_.end() ||
      sodium_memcmp(known->second.data(), digest.data(), digest.size()) != 0) {
    return Denial::BadCredentials;
  }
  return Principal(user);
}

Result<std::unique_ptr<HostHandle>, Denial> Gate::open(const Principal& principal,
                                                       std::string_view host, Link& link) const {
  const auto found = hosts_.find(host);
  if (found == hosts_.end()) return Denial::NoSuchHost;
  return std::make_unique<HostHandle>(*found->second, link, principal.name(), sync_);
}

std::string unique_name(std::string_view prefix) {
  constexpr int variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
  std::array<unsigned char, 16> random{};
  randombytes_buf(random.data(), random.size());
  std::array<char, 23> text{};
  return std::string(prefix) +
         sodium_bin2base64(text.data(), text.size(), random.data(), random.size(), variant);
}

}  // namespace koine
