#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <system_error>

#include "base/result.h"
#include "base/time.h"
#include "server/stream.h"

namespace koine {

/// An address of this machine, in numbers.
struct LocalAddress {
  std::string text;
  bool is_loopback = false;
};

/// The one thread's contact with the operating system: sockets, signals and other threads.
/// It keeps Asio, which is slow to compile, out of the headers.
class EventLoop {
 public:
  using OnAccept = std::function<void(std::unique_ptr<Stream>)>;

  EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  /// Takes an address or a host name. Blocks.
  [[nodiscard]] Result<LocalAddress> resolve(const std::string& name);
  /// Port 0 is any free one. Gives the port.
  [[nodiscard]] Result<std::uint16_t, std::error_code> listen(const LocalAddress& address,
                                                              std::uint16_t port,
                                                              OnAccept on_accept);
  void stop_listening();
  /// `done` gets null if nothing answers there.
  void connect(const Endpoint& endpoint, OnAccept done);

  /// For SIGINT and SIGTERM.
  void on_stop_signal(std::function<void()> handler);
  /// Has `task` run on the loop. Any thread may call this.
  void post(std::function<void()> task);

  /// Runs the callbacks that are ready, after waiting until `deadline` at most for there to be one.
  void wait_until(Instant deadline);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace koine
