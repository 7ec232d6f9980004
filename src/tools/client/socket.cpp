#include "tools/client/socket.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/ambient.h"
#include "tools/client/process.h"

namespace koine::client {
namespace {

Result<void> check_transfer(int error) {
  if (error == EAGAIN || error == EINTR) return {};
  return Failure{fmt::format("connection lost: {}", std::generic_category().message(error))};
}

}  // namespace

Result<Socket> Socket::connect(const Endpoint& endpoint, Duration timeout) {
  Result<Dialer> dialer = Dialer::start(endpoint, timeout);
  if (!dialer) return dialer.error();
  while (true) {
    Result<std::optional<Socket>> socket = dialer->advance();
    if (!socket) return socket.error();
    if (*socket) return std::move(**socket);
    pollfd polled{.fd = dialer->descriptor(), .events = POLLOUT};
    KOINE_TRY(wait_for({&polled, 1}, dialer->deadline() - instant_now()));
  }
}

Socket::~Socket() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Result<void> Socket::send(Buffer& output) const {
  if (output.empty()) return {};
  const ssize_t sent = ::send(descriptor_, output.data(), output.size(), MSG_NOSIGNAL);
  if (sent < 0) return check_transfer(errno);
  output.consume(sent);
  return {};
}

Result<void> Socket::receive(Buffer& input, std::size_t size_max) const {
  const ssize_t received = ::recv(descriptor_, input.reserve(size_max), size_max, 0);
  if (received < 0) return check_transfer(errno);
  if (received == 0) return Failure{"connection lost: the broker hung up"};
  input.extend(received);
  return {};
}

Result<bool> Socket::wait(short events, Instant deadline) const {
  pollfd polled{.fd = descriptor_, .events = events};
  for (Instant now = instant_now(); now < deadline; now = instant_now()) {
    KOINE_TRY(wait_for({&polled, 1}, deadline - now));
    if (polled.revents != 0) return true;
  }
  return false;
}

Result<Dialer> Dialer::start(const Endpoint& endpoint, Duration timeout) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int lookup =
      ::getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &first);
  if (lookup != 0) {
    return Failure{fmt::format("cannot resolve {}: {}", endpoint.host, ::gai_strerror(lookup))};
  }
  return Dialer(endpoint, timeout, first);
}

Dialer::Dialer(Endpoint endpoint, Duration timeout, addrinfo* addresses)
    : endpoint_(std::move(endpoint)),
      timeout_(timeout),
      addresses_(addresses, ::freeaddrinfo),
      next_(addresses) {}

Result<std::optional<Socket>> Dialer::advance() {
  int error = descriptor() < 0 ? ENOTCONN : outcome();
  while (error != 0 && error != EINPROGRESS && next_ != nullptr) {
    const addrinfo& address = *std::exchange(next_, next_->ai_next);
    attempt_ = Socket(::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    deadline_ = instant_now() + timeout_;
    const bool failed =
        descriptor() < 0 || ::connect(descriptor(), address.ai_addr, address.ai_addrlen) < 0;
    error = failed ? errno : 0;
  }
  if (error == EINPROGRESS) return std::nullopt;
  if (error != 0) {
    return Failure{fmt::format("cannot connect to {}: {}", endpoint_.text(),
                               std::generic_category().message(error))};
  }
  const int enabled = 1;
  ::setsockopt(descriptor(), IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
  return std::move(attempt_);
}

int Dialer::outcome() const {
  pollfd polled{.fd = descriptor(), .events = POLLOUT};
  if (::poll(&polled, 1, 0) <= 0) return instant_now() < deadline_ ? EINPROGRESS : ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  return ::getsockopt(descriptor(), SOL_SOCKET, SO_ERROR, &error, &size) < 0 ? errno : error;
}

}  // namespace koine::client
