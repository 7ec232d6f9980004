#pragma once

#include <cstdint>
#include <memory>

#include "wire/http/message.h"

namespace koine::http {

/// Of the first line and the headers together; also of a chunk's size line, and of the trailers.
inline constexpr std::size_t head_size_max = 32 * kibibyte;
inline constexpr std::size_t header_count_max = 128;

/// Reads HTTP/1.0 and 1.1 messages from a stream, one at a time, and keeps a copy of each.
class Parser {
 public:
  enum class Reads : std::uint8_t { Requests, Responses };

  /// After any but the first three, the rest of the stream has no meaning.
  enum class State : std::uint8_t {
    InHead,
    /// `incoming()` has all but the body.
    InBody,
    Complete,
    Malformed,
    HeadTooLarge,
    /// Known from Content-Length alone, if there is one.
    BodyTooLarge,
  };

  Parser(Reads reads, std::size_t body_size_max);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  /// Takes bytes, which may be any at all, up to the end of the message, and returns how many.
  /// What it leaves must be offered again, in front of what follows.
  [[nodiscard]] std::size_t feed(ByteView input);
  [[nodiscard]] State state() const;
  /// Whether any of a message has come.
  [[nodiscard]] bool has_begun() const;
  /// Valid until `next`.
  [[nodiscard]] const Incoming& incoming() const;
  /// Forgets the message, to read the one after it.
  void next();

  class Engine;

 private:
  std::unique_ptr<Engine> engine_;
};

}  // namespace koine::http
