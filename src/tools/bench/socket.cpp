#include "tools/bench/socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "tools/bench/process.h"

namespace koine::bench {
namespace {

Result<void> check_transfer(int error) {
  if (error == EAGAIN || error == EINTR) return {};
  return Failure{fmt::format("connection lost: {}", std::generic_category().message(error))};
}

}  // namespace

Result<Socket> Socket::connect(const Url& url, Duration timeout) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int lookup =
      ::getaddrinfo(url.host.c_str(), std::to_string(url.port).c_str(), &hints, &first);
  if (lookup != 0) {
    return Failure{fmt::format("cannot resolve {}: {}", url.host, ::gai_strerror(lookup))};
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> addresses(first, ::freeaddrinfo);

  int error = 0;
  for (const addrinfo* address = first; address != nullptr; address = address->ai_next) {
    Socket socket(::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (socket.descriptor_ < 0 ||
        (::connect(socket.descriptor_, address->ai_addr, address->ai_addrlen) < 0 &&
         errno != EINPROGRESS)) {
      error = errno;
      continue;
    }
    const Result<int> outcome = socket.await_connected(read_clock() + timeout);
    if (!outcome) return outcome.error();
    error = *outcome;
    if (error != 0) continue;
    const int enabled = 1;
    ::setsockopt(socket.descriptor_, IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
    return socket;
  }
  return Failure{fmt::format("cannot connect to {}: {}", url.endpoint(),
                             std::generic_category().message(error))};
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
  for (Instant now = read_clock(); now < deadline; now = read_clock()) {
    KOINE_TRY(wait_for({&polled, 1}, deadline - now));
    if (polled.revents != 0) return true;
  }
  return false;
}

Result<int> Socket::await_connected(Instant deadline) const {
  const Result<bool> ready = wait(POLLOUT, deadline);
  if (!ready) return ready.error();
  if (!*ready) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  return ::getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &error, &size) < 0 ? errno : error;
}

}  // namespace koine::bench
