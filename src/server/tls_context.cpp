#include "server/tls_context.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <filesystem>
#include <system_error>

#include "base/bytes.h"
#include "base/digest.h"
#include "base/log/log.h"
#include "base/text_file.h"

namespace koine {
namespace {

Failure unusable(std::string_view role, const std::string& path, std::string_view expected) {
  const bool is_unreadable = ERR_SYSTEM_ERROR(ERR_peek_error());
  const std::string reason = take_tls_error();
  if (is_unreadable) return {fmt::format("cannot read the {} {}: {}", role, path, reason)};
  return {fmt::format("cannot use the {} {} ({}); it must be {}", role, path, reason, expected)};
}

/// OpenSSL passes over what it cannot read, such as a certificate that was appended in UTF-16.
Result<void> require_text(std::string_view role, const std::string& path) {
  constexpr std::size_t pem_size_max = 64 * mebibyte;
  std::error_code ignored;
  // A pipe can be read only once.
  if (std::filesystem::is_other(path, ignored)) return {};
  const Result<std::string> text = read_text_file(path, pem_size_max);
  if (!text && std::filesystem::is_directory(path, ignored)) return text.error();
  if (!text || text->find('\0') == std::string::npos) return {};
  return Failure{fmt::format(
      "cannot use the {} {}: it holds UTF-16 or DER; save it as PEM in UTF-8", role, path)};
}

void set_stream_options(SSL_CTX* context) {
  // Every protocol frames its messages, so one that is cut short shows without TLS's goodbye.
  SSL_CTX_set_options(context,
                      SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_TICKET);
  // Connections last, so sessions are not worth keeping.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  // A link's buffer may move between a write that blocked and its retry.
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context, 1);
}

unsigned copy_key(SSL* ssl, unsigned char* out, unsigned size) {
  const auto& key = *static_cast<const Sha256Digest*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)));
  return static_cast<unsigned>(view_of(key).copy(reinterpret_cast<char*>(out), size));
}

Result<void> load_identity(SSL_CTX* context, const TlsFiles& files) {
  KOINE_TRY(require_text("key", files.key));
  KOINE_TRY(require_text("certificate", files.certificate));
  // OpenSSL would otherwise ask for a passphrase at the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) != 1) {
    return unusable("key", files.key, "a private key in PEM form, with no passphrase");
  }
  if (SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) != 1) {
    return unusable("certificate", files.certificate, "a certificate in PEM form");
  }
  if (SSL_CTX_check_private_key(context) != 1) {
    return Failure{fmt::format("the key {} does not belong to the certificate {}", files.key,
                               files.certificate)};
  }
  if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context))) < 0) {
    log::warning("the certificate {} has expired", files.certificate);
  }
  return {};
}

Result<void> require_client_certificates(SSL_CTX* context, const std::string& authorities) {
  KOINE_TRY(require_text("client_ca", authorities));
  if (SSL_CTX_load_verify_file(context, authorities.c_str()) != 1) {
    return unusable("client_ca", authorities, "one or more certificates in PEM form");
  }
  SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(authorities.c_str()));
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return {};
}

}  // namespace

Result<TlsContext> load_tls_context(const TlsFiles& files) {
  TlsContext shared(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* context = shared.get();
  if (context == nullptr) return Failure{"cannot start OpenSSL: " + take_tls_error()};
  // The system's configuration may have asked for more.
  if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  }
  set_stream_options(context);
  KOINE_TRY(load_identity(context, files));
  if (!files.client_ca.empty()) KOINE_TRY(require_client_certificates(context, files.client_ca));
  return shared;
}

Result<TlsContext> make_shared_secret_context(std::string_view secret) {
  const auto key = std::make_shared<Sha256Digest>(sha256(secret));
  TlsContext shared(SSL_CTX_new(TLS_method()), [key](SSL_CTX* it) { SSL_CTX_free(it); });
  SSL_CTX* context = shared.get();
  // A key that is given in this way goes with SHA-256.
  if (context == nullptr || SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") != 1) {
    return Failure{"cannot start OpenSSL: " + take_tls_error()};
  }
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  set_stream_options(context);
  // It has no certificate and trusts no authority, so only the secret can complete a handshake.
  SSL_CTX_set_app_data(context, key.get());
  SSL_CTX_set_psk_server_callback(context, [](SSL* ssl, const char*, unsigned char* out,
                                              unsigned size) { return copy_key(ssl, out, size); });
  SSL_CTX_set_psk_client_callback(
      context, [](SSL* ssl, const char*, char* identity, unsigned identity_size, unsigned char* out,
                  unsigned size) {
        *fmt::format_to_n(identity, identity_size - 1, "koine").out = '\0';
        return copy_key(ssl, out, size);
      });
  return shared;
}

std::string take_tls_error() {
  const unsigned long first = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(first)) return std::generic_category().message(ERR_GET_REASON(first));
  const char* reason = ERR_reason_error_string(first);
  return reason != nullptr ? reason : "";
}

}  // namespace koine
