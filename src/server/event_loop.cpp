#include "server/event_loop.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>
#include <poll.h>

#include <csignal>
#include <list>

#include "base/log/log.h"

namespace koine {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;

class TcpStream final : public Stream {
 public:
  explicit TcpStream(Socket socket) : socket_(std::move(socket)) {
    // A socket that refuses these has been reset, which the first read will say.
    ErrorCode ignored;
    std::ignore = socket_.non_blocking(true, ignored);
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
    std::ignore = socket_.set_option(tcp::socket::keep_alive(true), ignored);
  }

  [[nodiscard]] std::string peer() const override {
    ErrorCode ignored;
    const tcp::endpoint endpoint = socket_.remote_endpoint(ignored);
    return Endpoint{endpoint.address().to_string(), endpoint.port()}.text();
  }

  [[nodiscard]] Endpoint own_end() const override {
    ErrorCode ignored;
    const tcp::endpoint endpoint = socket_.local_endpoint(ignored);
    asio::ip::address address = endpoint.address();
    if (address.is_v6() && address.to_v6().is_v4_mapped()) {
      address = asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
    }
    return {address.to_string(), endpoint.port()};
  }

  Transfer read(std::span<char> into) override {
    ErrorCode error;
    const std::size_t count = socket_.read_some(asio::buffer(into.data(), into.size()), error);
    return {count, has_ended(error)};
  }

  Transfer write(ByteView bytes) override {
    ErrorCode error;
    const std::size_t count = socket_.write_some(asio::buffer(bytes.data(), bytes.size()), error);
    return {count, has_ended(error)};
  }

  void end_output() override {
    ErrorCode ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  }

  [[nodiscard]] bool has_hung_up() override {
    pollfd watched{.fd = socket_.native_handle(), .events = POLLRDHUP};
    return ::poll(&watched, 1, 0) > 0;
  }

  void when_readable(std::function<void()> ready) override {
    wait(Socket::wait_read, std::move(ready));
  }
  void when_writable(std::function<void()> ready) override {
    wait(Socket::wait_write, std::move(ready));
  }

 private:
  static bool has_ended(const ErrorCode& error) {
    return error && error != asio::error::would_block && error != asio::error::interrupted;
  }

  void wait(Socket::wait_type kind, std::function<void()> ready) {
    socket_.async_wait(kind, [alive = std::weak_ptr(alive_), ready = std::move(ready)](ErrorCode) {
      if (!alive.expired()) ready();
    });
  }

  Socket socket_;
  /// A wait may have completed already when the socket is closed.
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

class Listener {
 public:
  Listener(asio::io_context& context, EventLoop::OnAccept on_accept)
      : acceptor_(context), pause_(context), on_accept_(std::move(on_accept)) {}

  Result<std::uint16_t, std::error_code> open(const tcp::endpoint& endpoint) try {
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(tcp::acceptor::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
    accept();
    return acceptor_.local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    return std::error_code(error.code().value(), std::generic_category());
  }

  void close() {
    ErrorCode ignored;
    std::ignore = acceptor_.close(ignored);
  }

 private:
  void accept() {
    acceptor_.async_accept([this](const ErrorCode& error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (!error) {
        on_accept_(std::make_unique<TcpStream>(std::move(socket)));
        accept();
        return;
      }
      // Most likely no descriptor is free, and trying again at once would only spin.
      log::warning("cannot accept a connection: {}", error.message());
      pause_.expires_after(Millis(250));
      pause_.async_wait([this](const ErrorCode&) { accept(); });
    });
  }

  asio::basic_socket_acceptor<tcp, Executor> acceptor_;
  asio::steady_timer pause_;
  EventLoop::OnAccept on_accept_;
};

}  // namespace

struct EventLoop::Parts {
  asio::io_context context{1};
  asio::executor_work_guard<Executor> work{context.get_executor()};
  asio::signal_set signals{context};
  std::list<Listener> listeners;
};

EventLoop::EventLoop() : parts_(std::make_unique<Parts>()) {}
EventLoop::~EventLoop() = default;

Result<LocalAddress> EventLoop::resolve(const std::string& name) {
  ErrorCode error;
  const auto found =
      tcp::resolver(parts_->context).resolve(name, "0", tcp::resolver::passive, error);
  if (error || name.empty()) {
    return Failure{fmt::format("cannot bind to '{}': it is no address or known host name", name)};
  }
  asio::ip::address address = found.begin()->endpoint().address();
  for (const auto& entry : found) {
    if (!address.is_v4() && entry.endpoint().address().is_v4())
      address = entry.endpoint().address();
  }
  return LocalAddress{address.to_string(), address.is_loopback()};
}

Result<std::uint16_t, std::error_code> EventLoop::listen(const LocalAddress& address,
                                                         std::uint16_t port, OnAccept on_accept) {
  Listener& listener = parts_->listeners.emplace_back(parts_->context, std::move(on_accept));
  auto bound = listener.open({asio::ip::make_address(address.text), port});
  if (!bound) parts_->listeners.pop_back();
  return bound;
}

void EventLoop::connect(const Endpoint& endpoint, OnAccept done) {
  struct Attempt {
    tcp::resolver resolver;
    Socket socket;
    OnAccept done;
  };
  const auto attempt = std::make_shared<Attempt>(
      Attempt{tcp::resolver(parts_->context), Socket(parts_->context), std::move(done)});
  const auto finish = [attempt](const ErrorCode& error, const tcp::endpoint&) {
    attempt->done(error ? nullptr : std::make_unique<TcpStream>(std::move(attempt->socket)));
  };
  attempt->resolver.async_resolve(
      endpoint.host, std::to_string(endpoint.port),
      [attempt, finish](const ErrorCode&, const tcp::resolver::results_type& found) {
        asio::async_connect(attempt->socket, found, finish);
      });
}

void EventLoop::stop_listening() {
  for (Listener& listener : parts_->listeners) listener.close();
}

void EventLoop::on_stop_signal(std::function<void()> handler) {
  parts_->signals.add(SIGINT);
  parts_->signals.add(SIGTERM);
  parts_->signals.async_wait([handler = std::move(handler)](const ErrorCode& error, int) {
    if (!error) handler();
  });
}

void EventLoop::post(std::function<void()> task) { asio::post(parts_->context, std::move(task)); }

void EventLoop::wait_until(Instant deadline) {
  if (deadline == never) {
    parts_->context.run_one();
  } else {
    parts_->context.run_one_until(deadline);
  }
  parts_->context.poll();
}

}  // namespace koine
