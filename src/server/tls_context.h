#pragma once

#include <memory>
#include <string>

#include "base/result.h"

// OpenSSL's SSL_CTX, declared here to keep its headers in two files.
struct ssl_ctx_st;  // NOLINT(readability-identifier-naming)

namespace koine {

/// Paths of PEM files.
struct TlsFiles {
  /// The broker's own, and then any that lead to its authority.
  std::string certificate;
  std::string key;
  /// If set, a client must show a certificate that one of these authorities has signed.
  std::string client_ca;
};

/// What the connections of one TLS listener share.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

/// For TLS 1.2 and later. A failure names the file and what is wrong with it.
Result<TlsContext> load_tls_context(const TlsFiles& files);

/// For both ends of a connection between brokers, which each prove that they know the secret.
Result<TlsContext> make_shared_secret_context(std::string_view secret);

/// Why this thread's last OpenSSL call failed. Empty if OpenSSL gave no reason.
[[nodiscard]] std::string take_tls_error();

}  // namespace koine
