#pragma once

#include "base/buffer.h"
#include "base/result.h"
#include "wire/pulsar/protobuf.h"

namespace koine::pulsar {

/// Pulsar's own. Larger messages travel in chunks.
inline constexpr std::size_t message_size_max = 5 * mebibyte;
/// What a frame may have beyond the size that was announced for messages.
inline constexpr std::size_t frame_padding = 10 * kibibyte;

/// A frame without its leading size. Its views are borrowed.
struct Frame {
  std::uint32_t type = 0;
  /// For `decode`.
  ByteView command;
  /// For `parse_content`.
  ByteView rest;
};

[[nodiscard]] std::optional<Frame> parse_frame(ByteView bytes);

struct Content {
  ByteView metadata;
  ByteView payload;
};

enum class ContentFlaw : std::uint8_t { Malformed, WrongChecksum };

[[nodiscard]] Result<Content, ContentFlaw> parse_content(ByteView rest);

/// Appends whole frames.
class FrameWriter {
 public:
  template <typename Command>
  void write(Buffer& out, Command command, const std::optional<Content>& content = std::nullopt) {
    command_.clear();
    {
      FieldWriter writer(command_);
      writer(1, Command::type);
      writer(Command::type, command);
    }
    finish(out, content);
  }

 private:
  void finish(Buffer& out, const std::optional<Content>& content);

  std::string command_;
};

}  // namespace koine::pulsar
