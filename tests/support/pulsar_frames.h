#pragma once

#include "wire/pulsar/commands.h"
#include "wire/pulsar/frame.h"
#include "wire/pulsar/metadata.h"

namespace koine::test {

template <typename Command>
std::string pulsar_frame(Command command) {
  Buffer out;
  pulsar::FrameWriter().write(out, command);
  return std::string(out.view());
}

/// With no checksum, which is optional, so that a fuzzer can change it.
inline std::string pulsar_send(const pulsar::Send& send, pulsar::Metadata metadata,
                               ByteView payload) {
  std::string head;
  Buffer out;
  out.append(pulsar_frame(send));
  out.put(static_cast<std::uint32_t>(pulsar::encode(head, metadata).size()));
  out.append(head);
  out.append(payload);
  store_big_endian(out.data(), static_cast<std::uint32_t>(out.size() - 4));
  return std::string(out.view());
}

/// The payload of a batch whose messages have their bodies as keys.
inline std::string pulsar_batch(const std::vector<ByteView>& bodies) {
  Buffer out;
  std::string head;
  for (const ByteView body : bodies) {
    pulsar::encode(head, pulsar::MemberMetadata{
                             {{"type", "job"}}, body, static_cast<std::uint32_t>(body.size())});
    out.put(static_cast<std::uint32_t>(head.size()));
    out.append(head);
    out.append(body);
  }
  return std::string(out.view());
}

/// A client's frame, masked with zeros. Requires: the payload is shorter than 64 KiB.
inline std::string websocket_frame(std::uint8_t first_byte, ByteView payload) {
  Buffer out;
  out.put(first_byte);
  out.put(static_cast<std::uint8_t>(0x80 | std::min<std::size_t>(payload.size(), 126)));
  if (payload.size() >= 126) out.put(static_cast<std::uint16_t>(payload.size()));
  out.put<std::uint32_t>(0);
  out.append(payload);
  return std::string(out.view());
}

}  // namespace koine::test
