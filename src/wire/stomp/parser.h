#pragma once

#include <string>
#include <variant>
#include <vector>

#include "wire/stomp/frame.h"
#include "wire/stomp/version.h"

namespace koine::stomp {

/// A frame's head is its command line, its header lines and the empty line after them.
inline constexpr std::size_t head_size_max = 64 * kibibyte;
inline constexpr std::size_t header_count_max = 256;
/// A server may pass on a message that came by a protocol with more room.
inline constexpr std::size_t servers_head_size_max = 16 * mebibyte;
inline constexpr std::size_t servers_header_count_max = 16 * kibibyte;

enum class Sender : std::uint8_t { Client, Server };

struct NeedMore {};

enum class Flaw : std::uint8_t {
  UnknownCommand,
  HeadTooLarge,
  TooManyHeaders,
  NulInHead,
  BadHeaderLine,
  BadEscape,
  BadContentLength,
  BodyTooLarge,
  MissingNul,
};

struct Malformed {
  Flaw flaw{};
  /// The frame's `receipt` header, if the parser got that far.
  std::optional<std::string_view> receipt;
};

/// How many bytes at the front of `input` lie between frames: heart-beats and stray terminators.
[[nodiscard]] std::size_t gap_size(ByteView input);

/// Decodes the frames of a client or of a server. It remembers how far it has looked, so a frame
/// that arrives in pieces costs no more than one that arrives whole. In steady use it does not
/// allocate.
class Parser {
 public:
  using Outcome = std::variant<NeedMore, Frame, Malformed>;

  explicit Parser(Sender sender = Sender::Client) : sender_(sender) {}

  /// Until this is called it reads 1.0, and takes no body larger than a head.
  void configure(Version version, std::size_t body_size_max);

  /// Decodes the frame at the front of `input`, which may hold any bytes at all. Views in the
  /// outcome point into `input` or the parser, and last until the next call.
  /// Requires: until `next_frame`, each `input` starts with the one before it.
  [[nodiscard]] Outcome parse(ByteView input);
  /// The caller has dropped the frame from its input.
  void next_frame() { progress_ = {}; }

 private:
  struct Progress {
    /// No byte before this ends the line or the body that is being read.
    std::size_t scanned = 0;
    std::size_t line_start = 0;
    Command command{};
    bool strips_cr = false;
    /// 0 until the head is whole.
    std::size_t head_size = 0;
    std::optional<std::size_t> content_length;
  };

  std::optional<Flaw> find_head(ByteView input);
  std::optional<Flaw> end_line(ByteView line);
  std::optional<Flaw> split_head(ByteView head);
  std::optional<Flaw> add_header(ByteView line, Version escapes);
  std::optional<std::string_view> unescape(std::string_view text, Version escapes);
  std::optional<Flaw> read_content_length();
  std::optional<Flaw> find_body(ByteView input);
  [[nodiscard]] Frame frame_so_far() const;
  [[nodiscard]] bool may_have_body() const;

  Sender sender_;
  Version version_ = Version::V10;
  std::size_t body_size_max_ = head_size_max;
  Progress progress_;
  std::vector<Header> headers_;
  std::string unescaped_;
};

}  // namespace koine::stomp
