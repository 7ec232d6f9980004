#include "wire/http/parser.h"

#include <boost/beast/http/basic_parser.hpp>

#include <vector>

#include "base/buffer.h"

namespace koine::http {
namespace {

namespace beast = boost::beast;
using State = Parser::State;

constexpr std::size_t body_capacity_kept = 64 * kibibyte;

/// The copy of one message.
struct Parts {
  Incoming incoming;
  std::vector<Header> headers;
  /// Has room for the whole head from the start, so that views into it last.
  Buffer head;
  Buffer body;
  bool is_head_too_large = false;

  std::string_view keep(beast::string_view text) {
    is_head_too_large |= head.size() + text.size() > head_size_max;
    if (is_head_too_large) return {};
    head.append({text.data(), text.size()});
    return head.view().substr(head.size() - text.size());
  }
};

/// Beast's parser, which is good for one message.
template <bool IsRequest>
class Collector final : public beast::http::basic_parser<IsRequest> {
 public:
  Collector(Parts& parts, std::size_t body_size_max) : parts_(parts) {
    this->header_limit(head_size_max);
    this->body_limit(body_size_max);
  }

 private:
  using Text = beast::string_view;
  using Code = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Code&) override {
    parts_.incoming.method = parts_.keep(method);
    parts_.incoming.target = parts_.keep(target);
    parts_.incoming.is_version_1_0 = version == 10;
  }
  void on_response_impl(int status, Text, int, Code&) override { parts_.incoming.status = status; }
  void on_field_impl(beast::http::field, Text name, Text value, Code&) override {
    if (is_past_head_) return;
    parts_.is_head_too_large |= parts_.headers.size() == header_count_max;
    if (!parts_.is_head_too_large)
      parts_.headers.push_back({parts_.keep(name), parts_.keep(value)});
  }
  void on_header_impl(Code& code) override {
    is_past_head_ = true;
    parts_.incoming.headers = parts_.headers;
    // Beast would take a body in any other coding for the next message.
    const auto coding = parts_.incoming.find("transfer-encoding");
    if (coding && !equals_in_any_case(*coding, "chunked")) {
      code = beast::http::error::bad_transfer_encoding;
    }
  }
  std::size_t on_body_impl(Text bytes, Code&) override {
    parts_.body.append({bytes.data(), bytes.size()});
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code& code) override {
    return on_body_impl(bytes, code);
  }
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  Parts& parts_;
  bool is_past_head_ = false;
};

State state_after(const beast::error_code& code) {
  if (code == beast::http::error::header_limit) return State::HeadTooLarge;
  return code == beast::http::error::body_limit ? State::BodyTooLarge : State::Malformed;
}

}  // namespace

class Parser::Engine {
 public:
  Engine(Reads reads, std::size_t body_size_max) : reads_(reads), body_size_max_(body_size_max) {}

  std::size_t feed(ByteView input) {
    std::size_t taken = 0;
    if (!has_begun) {
      // Some clients end a body with a line break that they do not count.
      taken = std::min(input.find_first_not_of("\r\n"), input.size());
      if (taken == input.size()) return taken;
      begin();
    }
    input.remove_prefix(taken);
    return taken + (request_ ? feed(*request_, input) : feed(*response_, input));
  }

  void next() {
    parts.incoming = {};
    parts.headers.clear();
    parts.head.clear();
    parts.body.reset(body_capacity_kept);
    state = State::InHead;
    has_begun = false;
    searched_size_ = 0;
  }

  Parts parts;
  State state = State::InHead;
  bool has_begun = false;

 private:
  void begin() {
    has_begun = true;
    parts.head.reserve(head_size_max);
    if (reads_ == Reads::Requests) {
      request_.emplace(parts, body_size_max_);
    } else {
      response_.emplace(parts, body_size_max_);
    }
  }

  /// Beast is given the head in one piece, because its own limit counts each piece alone.
  bool has_whole_head(ByteView input) {
    const ByteView head = input.substr(0, head_size_max);
    // Another protocol, such as TLS, is told apart at once.
    if (head.front() < 'A' || head.front() > 'z') state = State::Malformed;
    const std::size_t from = std::exchange(searched_size_, head.size());
    for (std::size_t end = head.find('\n', from); end != ByteView::npos;
         end = head.find('\n', end + 1)) {
      if (head[end - 1] != '\r') state = State::Malformed;
      if (head.substr(0, end).ends_with("\n\r")) return state == State::InHead;
    }
    if (state == State::InHead && head.size() == head_size_max) state = State::HeadTooLarge;
    return false;
  }

  template <bool IsRequest>
  std::size_t feed(Collector<IsRequest>& collector, ByteView input) {
    if (state == State::InHead && (input.empty() || !has_whole_head(input))) return 0;
    ByteView rest = input;
    while (!rest.empty() && (state == State::InHead || state == State::InBody)) {
      beast::error_code code;
      rest.remove_prefix(collector.put({rest.data(), rest.size()}, code));
      if (code == beast::http::error::need_more && state == State::InBody) {
        if (rest.size() > head_size_max) state = State::HeadTooLarge;
        break;
      }
      if (parts.is_head_too_large || code) {
        state = parts.is_head_too_large ? State::HeadTooLarge : state_after(code);
      } else if (collector.is_done()) {
        parts.incoming.body = parts.body.view();
        parts.incoming.keeps_alive = collector.keep_alive();
        state = State::Complete;
      } else {
        state = State::InBody;
      }
    }
    return input.size() - rest.size();
  }

  const Reads reads_;
  const std::size_t body_size_max_;
  std::optional<Collector<true>> request_;
  std::optional<Collector<false>> response_;
  std::size_t searched_size_ = 0;
};

Parser::Parser(Reads reads, std::size_t body_size_max)
    : engine_(std::make_unique<Engine>(reads, body_size_max)) {}

Parser::~Parser() = default;

std::size_t Parser::feed(ByteView input) { return engine_->feed(input); }

Parser::State Parser::state() const { return engine_->state; }

bool Parser::has_begun() const { return engine_->has_begun; }

const Incoming& Parser::incoming() const { return engine_->parts.incoming; }

void Parser::next() { engine_->next(); }

}  // namespace koine::http
