#include "wire/stomp/parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace koine::stomp {
namespace {

constexpr std::size_t not_found = ByteView::npos;
constexpr std::size_t command_line_size_max = ByteView("UNSUBSCRIBE\r").size();

constexpr std::array<std::pair<std::string_view, Command>, 15> commands{{
    {"SEND", Command::Send},
    {"ACK", Command::Ack},
    {"NACK", Command::Nack},
    {"BEGIN", Command::Begin},
    {"COMMIT", Command::Commit},
    {"ABORT", Command::Abort},
    {"SUBSCRIBE", Command::Subscribe},
    {"UNSUBSCRIBE", Command::Unsubscribe},
    {"CONNECT", Command::Connect},
    {"STOMP", Command::Stomp},
    {"DISCONNECT", Command::Disconnect},
    {"MESSAGE", Command::Message},
    {"RECEIPT", Command::Receipt},
    {"CONNECTED", Command::Connected},
    {"ERROR", Command::Error},
}};

std::optional<Command> find_command(std::string_view word, Sender sender) {
  for (const auto& [name, command] : commands) {
    if (name == word && (command >= Command::Connected) == (sender == Sender::Server))
      return command;
  }
  return std::nullopt;
}

ByteView without_cr(ByteView line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::optional<char> escaped_by(char letter, Version version) {
  if (letter == 'n') return '\n';
  if (letter == 'c') return ':';
  if (letter == '\\') return '\\';
  if (letter == 'r' && version == Version::V12) return '\r';
  return std::nullopt;
}

}  // namespace

std::size_t gap_size(ByteView input) {
  const auto is_filler = [](char c) { return c == '\n' || c == '\r' || c == '\0'; };
  return std::ranges::find_if_not(input, is_filler) - input.begin();
}

void Parser::configure(Version version, std::size_t body_size_max) {
  version_ = version;
  body_size_max_ = body_size_max;
}

Parser::Outcome Parser::parse(ByteView input) {
  const bool resumes_in_body = progress_.head_size != 0;
  if (!resumes_in_body) {
    if (const auto flaw = find_head(input)) return Malformed{*flaw};
    if (progress_.head_size == 0) return NeedMore{};
    std::optional<Flaw> flaw = split_head(input.substr(0, progress_.head_size));
    if (!flaw) flaw = read_content_length();
    if (flaw) return Malformed{*flaw, frame_so_far().find("receipt")};
  }
  const std::optional<Flaw> flaw = find_body(input);
  if (!flaw && progress_.scanned >= input.size()) return NeedMore{};
  // The input may have moved since the head was split.
  if (resumes_in_body) split_head(input.substr(0, progress_.head_size));
  Frame frame = frame_so_far();
  if (flaw) return Malformed{*flaw, frame.find("receipt")};
  frame.body = input.substr(progress_.head_size, progress_.scanned - progress_.head_size);
  frame.size = progress_.scanned + 1;
  return frame;
}

std::optional<Flaw> Parser::find_head(ByteView input) {
  const std::size_t size_max = sender_ == Sender::Client ? head_size_max : servers_head_size_max;
  const ByteView window = input.substr(0, size_max);
  const std::size_t resumed_at = progress_.scanned;
  while (progress_.head_size == 0) {
    const std::size_t start = progress_.line_start;
    const std::size_t end = window.find('\n', progress_.scanned);
    if (end == not_found) {
      progress_.scanned = window.size();
      break;
    }
    progress_.scanned = end + 1;
    if (const auto flaw = end_line(window.substr(start, end - start))) return flaw;
    progress_.line_start = end + 1;
  }
  const bool has_nul = window.substr(0, progress_.scanned).find('\0', resumed_at) != not_found;
  if (progress_.line_start == 0 && (has_nul || window.size() > command_line_size_max)) {
    return Flaw::UnknownCommand;
  }
  if (has_nul) return Flaw::NulInHead;
  if (progress_.head_size == 0 && window.size() == size_max) return Flaw::HeadTooLarge;
  return std::nullopt;
}

std::optional<Flaw> Parser::end_line(ByteView line) {
  if (progress_.line_start == 0) {
    const std::optional<Command> command = find_command(without_cr(line), sender_);
    if (!command) return Flaw::UnknownCommand;
    progress_.command = *command;
    // Before 1.2 a CR is data, unless the command line shows that the client ends lines with it.
    progress_.strips_cr = version_ == Version::V12 || line.ends_with('\r') ||
                          *command == Command::Connect || *command == Command::Stomp;
  } else if (without_cr(line).empty()) {
    progress_.head_size = progress_.scanned;
  }
  return std::nullopt;
}

std::optional<Flaw> Parser::split_head(ByteView head) {
  headers_.clear();
  unescaped_.clear();
  Version escapes = version_;
  if (progress_.command == Command::Connect || progress_.command == Command::Connected)
    escapes = Version::V10;
  if (progress_.command == Command::Stomp) escapes = Version::V12;
  if (head.find('\\') == not_found) escapes = Version::V10;
  // Headers point into it, so it must not move while it fills.
  if (escapes != Version::V10) unescaped_.reserve(head.size());

  head.remove_prefix(head.find('\n') + 1);
  for (;;) {
    const ByteView line = head.substr(0, head.find('\n'));
    if (without_cr(line).empty()) return std::nullopt;
    head.remove_prefix(line.size() + 1);
    if (const auto flaw = add_header(progress_.strips_cr ? without_cr(line) : line, escapes)) {
      return flaw;
    }
  }
}

std::optional<Flaw> Parser::add_header(ByteView line, Version escapes) {
  const bool is_clients = sender_ == Sender::Client;
  if (headers_.size() == (is_clients ? header_count_max : servers_header_count_max))
    return Flaw::TooManyHeaders;
  const std::size_t colon = line.find(':');
  if (colon == 0 || colon == not_found) return Flaw::BadHeaderLine;
  Header header{line.substr(0, colon), line.substr(colon + 1)};
  if (escapes != Version::V10) {
    const auto name = unescape(header.name, escapes);
    const auto value = unescape(header.value, escapes);
    if (name && value) {
      header = {*name, *value};
    } else if (is_clients && progress_.command != Command::Stomp) {
      // Clients disagree on whether STOMP, the other name of CONNECT, has escapes. A server's
      // message that was refused would only come again.
      return Flaw::BadEscape;
    }
  }
  headers_.push_back(header);
  return std::nullopt;
}

std::optional<std::string_view> Parser::unescape(std::string_view text, Version escapes) {
  if (text.find('\\') == not_found) return text;
  const std::size_t start = unescaped_.size();
  for (std::size_t index = 0; index < text.size(); ++index) {
    std::optional<char> meant = text[index];
    if (meant == '\\') {
      meant = ++index < text.size() ? escaped_by(text[index], escapes) : std::nullopt;
    }
    if (!meant) return std::nullopt;
    unescaped_ += *meant;
  }
  return std::string_view(unescaped_).substr(start);
}

std::optional<Flaw> Parser::read_content_length() {
  // PHP's client repeats the length of a message in the ACK for it, which has no body.
  if (!may_have_body()) return std::nullopt;
  const auto text = frame_so_far().find("content-length");
  if (!text) return std::nullopt;
  progress_.content_length = parse_integer<std::size_t>(*text);
  if (!progress_.content_length) return Flaw::BadContentLength;
  if (*progress_.content_length > body_size_max_) return Flaw::BodyTooLarge;
  progress_.scanned += *progress_.content_length;
  return std::nullopt;
}

/// Leaves `scanned` at the frame's NUL, or at or past the end of `input` if that is yet to come.
std::optional<Flaw> Parser::find_body(ByteView input) {
  if (progress_.content_length) {
    if (progress_.scanned < input.size() && input[progress_.scanned] != '\0') {
      return Flaw::MissingNul;
    }
    return std::nullopt;
  }
  progress_.scanned = std::min(input.find('\0', progress_.scanned), input.size());
  const std::size_t size_max = may_have_body() ? body_size_max_ : head_size_max;
  if (progress_.scanned - progress_.head_size > size_max) return Flaw::BodyTooLarge;
  return std::nullopt;
}

bool Parser::may_have_body() const {
  return progress_.command == Command::Send || sender_ == Sender::Server;
}

Frame Parser::frame_so_far() const {
  return {
      .command = progress_.command, .headers = headers_, .may_be_padded = version_ == Version::V10};
}

}  // namespace koine::stomp
