#pragma once

#include <memory>
#include <span>

#include "base/buffer.h"
#include "sdk/transport/url.h"

namespace koine::sdk {

/// A TCP connection, in TLS if the URL asks for it, whose steps each end in time.
class Stream {
 public:
  /// A certificate that is not trusted, or not the host's, is `Refused`.
  static Outcome<Stream> connect(const Endpoint& endpoint, const Url& url);

  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  /// The one that answered.
  [[nodiscard]] const Endpoint& endpoint() const;

  Outcome<void> write(ByteView bytes);

  /// Appends what has come. False if nothing does within `wait`. The end of the stream is `Lost`.
  Outcome<bool> read(Buffer& input, Millis wait);

  /// The same, for an answer that must come by `deadline`.
  Outcome<void> read_by(Buffer& input, Instant deadline);

 private:
  class Socket;
  explicit Stream(std::unique_ptr<Socket> socket);

  std::unique_ptr<Socket> socket_;
};

}  // namespace koine::sdk
