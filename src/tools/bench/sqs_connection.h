#pragma once

#include <poll.h>

#include <memory>
#include <optional>

#include "tools/bench/url.h"
#include "tools/client/socket.h"
#include "wire/http/parser.h"
#include "wire/sqs/document.h"

namespace koine::bench {

/// A client's connection to SQS, in the JSON protocol. As an SDK does, it signs each request and
/// has one under way at a time.
class SqsConnection {
 public:
  /// Requires: `url` and `document` outlive it. An answer lasts until `document` is next used.
  static Result<SqsConnection> open(const Url& url, Duration timeout, sqs::Document& document);

  /// Requires: it is not busy.
  Result<void> request(std::string_view action, ByteView parameters);
  /// Writes and reads what it can without blocking. Gives the answer once it has all come.
  Result<std::optional<sqs::Node>> advance();
  /// Blocks, for setting up.
  Result<sqs::Node> call(std::string_view action, ByteView parameters);

  [[nodiscard]] bool is_busy() const { return !action_.empty(); }
  [[nodiscard]] pollfd interest() const;
  /// Product and version, as the last answer gave them.
  [[nodiscard]] std::string broker() const;

 private:
  SqsConnection(client::Socket socket, const Url& url, Duration timeout, sqs::Document& document);

  Result<sqs::Node> read_answer(const http::Incoming& response);

  client::Socket socket_;
  const Url* url_;
  Duration timeout_;
  sqs::Document* document_;
  std::unique_ptr<http::Parser> parser_;
  Buffer input_;
  Buffer output_;
  /// Static text. Empty between requests.
  std::string_view action_;
};

}  // namespace koine::bench
