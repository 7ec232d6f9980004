#include "sdk/net/stream.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <fcntl.h>

#include "sdk/transport/ambient.h"

namespace koine::sdk {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::size_t read_size = 64 * kibibyte;

Outcome<void> load_certificates(asio::ssl::context& context, const Url& url) {
  error_code error;
  const auto failed = [&](const std::string& file) {
    return refused("cannot use {} for TLS: {}", file, error.message());
  };
  context.set_verify_mode(asio::ssl::verify_peer);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  if (url.authority_file.empty())
    context.set_default_verify_paths();
  else if (context.load_verify_file(url.authority_file, error))
    return failed(url.authority_file);
  if (url.certificate_file.empty()) return {};
  if (context.use_certificate_chain_file(url.certificate_file, error))
    return failed(url.certificate_file);
  if (context.use_private_key_file(url.key_file, asio::ssl::context::pem, error))
    return failed(url.key_file);
  return {};
}

}  // namespace

/// An operation that runs out of time is left pending: a read goes on at the next call, and after
/// any other the stream is of no further use.
class Stream::Socket {
 public:
  Socket(Endpoint endpoint, Millis timeout) : endpoint_(std::move(endpoint)), timeout_(timeout) {}

  const Endpoint& endpoint() const { return endpoint_; }

  Outcome<void> connect(const Url& url) {
    error_code error;
    const auto addresses =
        Tcp::resolver(loop_).resolve(endpoint_.host, std::to_string(endpoint_.port), error);
    if (!error) {
      asio::async_connect(tcp_, addresses,
                          [this](error_code result, const auto&) { done_ = result; });
      error = finish();
    }
    if (error) return lost("cannot connect to {}: {}", endpoint_.text(), error.message());
    // A command that a handler starts must not keep the connection open.
    fcntl(tcp_.native_handle(), F_SETFD, FD_CLOEXEC);
    std::ignore = tcp_.set_option(Tcp::no_delay(true), error);
    std::ignore = tcp_.set_option(Tcp::socket::keep_alive(true), error);
    return url.tls == true ? shake_hands(url) : Outcome<void>();
  }

  Outcome<void> write(ByteView bytes) {
    if (is_broken_) return broken(asio::error::not_connected);
    const auto note = [this](error_code result, std::size_t) { done_ = result; };
    if (tls_)
      asio::async_write(*tls_, asio::buffer(bytes), note);
    else
      asio::async_write(tcp_, asio::buffer(bytes), note);
    if (const error_code error = finish()) return broken(error);
    return {};
  }

  Outcome<bool> read(Buffer& input, Millis wait) {
    if (is_broken_) return broken(asio::error::not_connected);
    if (!std::exchange(is_reading_, true)) {
      const auto note = [this](error_code result, std::size_t size) {
        read_ = result, read_count_ = size;
      };
      if (tls_)
        tls_->async_read_some(asio::buffer(arrived_), note);
      else
        tcp_.async_read_some(asio::buffer(arrived_), note);
    }
    if (!run_until(read_, instant_now() + wait)) return false;
    is_reading_ = false;
    if (const error_code error = *std::exchange(read_, std::nullopt)) return broken(error);
    input.append({arrived_.data(), read_count_});
    return true;
  }

 private:
  Outcome<void> shake_hands(const Url& url) {
    KOINE_TRY(load_certificates(context_.emplace(asio::ssl::context::tls_client), url));
    SSL* const ssl = tls_.emplace(tcp_, *context_).native_handle();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), endpoint_.host.c_str()) != 1) {
      SSL_set1_host(ssl, endpoint_.host.c_str());
      SSL_set_tlsext_host_name(ssl, endpoint_.host.c_str());
    }
    tls_->async_handshake(asio::ssl::stream_base::client,
                          [this](error_code result) { done_ = result; });
    const error_code error = finish();
    if (const long verdict = SSL_get_verify_result(ssl); verdict != X509_V_OK) {
      return refused("the certificate of {} is refused: {}", endpoint_.text(),
                     X509_verify_cert_error_string(verdict));
    }
    if (error) return lost("no TLS with {}: {}", endpoint_.text(), error.message());
    return {};
  }

  bool run_until(const std::optional<error_code>& result, Instant deadline) {
    loop_.restart();
    loop_.poll();
    while (!result && loop_.run_one_until(deadline) > 0) {
    }
    return result.has_value();
  }

  error_code finish() {
    if (!run_until(done_, instant_now() + timeout_)) return asio::error::timed_out;
    return *std::exchange(done_, std::nullopt);
  }

  Fault broken(error_code error) {
    is_broken_ = true;
    const bool is_end = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
    return lost("the connection to {} was lost: {}", endpoint_.text(),
                is_end ? "the broker closed it" : error.message());
  }

  Endpoint endpoint_;
  Millis timeout_;
  asio::io_context loop_{1};
  Tcp::socket tcp_{loop_};
  std::optional<asio::ssl::context> context_;
  std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
  std::optional<error_code> done_;
  std::optional<error_code> read_;
  std::size_t read_count_ = 0;
  bool is_reading_ = false;
  bool is_broken_ = false;
  std::array<char, read_size> arrived_;
};

Outcome<Stream> Stream::connect(const Endpoint& endpoint, const Url& url) {
  auto socket = std::make_unique<Socket>(endpoint, url.timeout);
  KOINE_TRY(socket->connect(url));
  return Stream(std::move(socket));
}

Stream::Stream(std::unique_ptr<Socket> socket) : socket_(std::move(socket)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

const Endpoint& Stream::endpoint() const { return socket_->endpoint(); }

Outcome<void> Stream::write(ByteView bytes) { return socket_->write(bytes); }

Outcome<bool> Stream::read(Buffer& input, Millis wait) { return socket_->read(input, wait); }

Outcome<void> Stream::read_by(Buffer& input, Instant deadline) {
  const Outcome<bool> has_come = read(input, time_until(deadline));
  KOINE_TRY(has_come);
  if (!*has_come) return lost("{} did not answer in time", endpoint().text());
  return {};
}

}  // namespace koine::sdk
