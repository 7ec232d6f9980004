#pragma once

#include <fmt/core.h>

#include "base/ambient.h"
#include "base/text.h"
#include "tools/bench/link.h"
#include "tools/bench/url.h"

namespace koine::bench {

/// A link whose input is a series of `Frame`. A frame's views last until the next is taken.
template <typename Frame>
class FramedLink : public Link {
 public:
  using Link::Link;

  /// Reads the socket once, and passes each whole frame to `on_frame`, with the time.
  template <typename OnFrame>
  Result<void> read(OnFrame on_frame) {
    KOINE_TRY(receive());
    const Instant now = instant_now();
    while (true) {
      const Taken frame = take();
      KOINE_TRY(frame);
      if (!*frame) return {};
      KOINE_TRY(on_frame(**frame, now));
    }
  }

  /// Blocks until the next frame has come.
  Result<Frame> await() {
    const Instant deadline = answer_due();
    while (true) {
      const Taken frame = take();
      KOINE_TRY(frame);
      if (*frame) return **frame;
      KOINE_TRY(await_input(deadline));
    }
  }

  Result<void> flush() override {
    Result<void> sent = Link::flush();
    // A write can fail before the broker's reason for hanging up has been read.
    if (sent || !receive()) return sent;
    for (Taken frame = take(); !frame || *frame; frame = take()) KOINE_TRY(frame);
    return sent;
  }

 protected:
  using Taken = Result<std::optional<Frame>>;

  /// Removes the first frame of the input, if it is whole. One that reports an error is a failure.
  virtual Taken take() = 0;

  /// For `take`, where a frame starts with its size in four bytes. Gives what follows that.
  std::optional<ByteView> take_sized() {
    const ByteView input = input_.view();
    if (input.size() < 4) return std::nullopt;
    const std::size_t size = load_big_endian<std::uint32_t>(input.data());
    if (input.size() - 4 < size) return std::nullopt;
    input_.consume(4 + size);
    return input.substr(4, size);
  }
};

/// Connects, and calls the new link's `log_in`.
template <typename Connection>
Result<Connection> open_link(const Url& url, Duration timeout) {
  Result<client::Socket> socket = client::Socket::connect({url.host, url.port}, timeout);
  KOINE_TRY(socket);
  Connection connection(std::move(*socket), timeout);
  KOINE_TRY(connection.log_in(url));
  return connection;
}

[[nodiscard]] inline Failure broker_error(std::string_view reason) {
  return {"broker error: " + printable(reason)};
}

[[nodiscard]] inline Failure unreadable(Protocol protocol) {
  return {fmt::format("protocol error: the peer sent what is malformed or unexpected in {}",
                      facts_of(protocol).name)};
}

}  // namespace koine::bench
