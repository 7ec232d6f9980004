#pragma once

#include <memory>

#include "server/event_loop.h"
#include "server/stream.h"
#include "server/tls_context.h"

namespace koine {

enum class TlsSide : std::uint8_t { Server, Client };

/// One side of TLS over `socket`. Reading drives the handshake, and writing waits for it.
/// Requires: `loop` outlives the stream, and bytes that a write did not take come first in the
/// next.
[[nodiscard]] std::unique_ptr<Stream> with_tls(std::unique_ptr<Stream> socket,
                                               const TlsContext& context, EventLoop& loop,
                                               TlsSide side = TlsSide::Server);

}  // namespace koine
