#include "tools/bench/sqs_connection.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/text.h"
#include "wire/http/writer.h"
#include "wire/sqs/address.h"
#include "wire/sqs/reply.h"
#include "wire/sqs/signature.h"

namespace koine::bench {
namespace {

constexpr std::size_t sqs_answer_size_max = 64 * mebibyte;
constexpr std::size_t sqs_read_size_max = 64 * kibibyte;

void write_signed_request(Buffer& out, const Url& url, std::string_view action, ByteView body) {
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  const std::string host = url.endpoint();
  const std::string target = fmt::format("AmazonSQS.{}", action);
  const std::array<http::Header, 4> headers{{
      {"content-type", sqs::content_type_of(sqs::Protocol::Json)},
      {"host", host},
      {"x-amz-date", time},
      {"x-amz-target", target},
  }};
  const sqs::Claim claim{.credential = fmt::format("{}/{}/{}/sqs/aws4_request", url.user,
                                                   time.substr(0, 8), sqs::default_region),
                         .signed_headers = "content-type;host;x-amz-date;x-amz-target",
                         .time = time};
  const auto header = [&headers](std::string_view name) {
    return std::string(http::Incoming{.headers = headers}.find(name).value_or(""));
  };
  http::Writer request(out, "POST", "/");
  for (const auto& [name, value] : headers) request.add(name, value);
  request.add("authorization",
              fmt::format("AWS4-HMAC-SHA256 Credential={}, SignedHeaders={}, Signature={}",
                          printable(claim.credential), claim.signed_headers,
                          sqs::sign({"POST", "/", "", header, body}, claim, url.password)));
  request.finish({body});
}

}  // namespace

Result<SqsConnection> SqsConnection::open(const Url& url, Duration timeout,
                                          sqs::Document& document) {
  Result<client::Socket> socket = client::Socket::connect({url.host, url.port}, timeout);
  if (!socket) return socket.error();
  return SqsConnection(std::move(*socket), url, timeout, document);
}

SqsConnection::SqsConnection(client::Socket socket, const Url& url, Duration timeout,
                             sqs::Document& document)
    : Link(std::move(socket), timeout),
      url_(&url),
      document_(&document),
      parser_(std::make_unique<http::Parser>(http::Parser::Reads::Responses, sqs_answer_size_max)) {
}

void SqsConnection::request(std::string_view action, ByteView parameters) {
  action_ = action;
  parser_->next();
  write_signed_request(output_, *url_, action, parameters);
}

Result<std::optional<sqs::Node>> SqsConnection::read() {
  KOINE_TRY(receive(sqs_read_size_max));
  return take_answer();
}

Result<std::optional<sqs::Node>> SqsConnection::take_answer() {
  using enum http::Parser::State;
  input_.consume(parser_->feed(input_.view()));
  if (parser_->state() == InHead || parser_->state() == InBody) return std::nullopt;
  if (parser_->state() != Complete || !is_busy()) {
    return Failure{"protocol error: the peer sent bytes that are not the answer to a request"};
  }
  const Result<sqs::Node> answer = read_answer(parser_->incoming());
  if (!answer) return answer.error();
  action_ = {};
  return std::optional(*answer);
}

Result<sqs::Node> SqsConnection::call(std::string_view action, ByteView parameters) {
  request(action, parameters);
  const Instant deadline = answer_due();
  while (true) {
    KOINE_TRY(await_input(deadline));
    const Result<std::optional<sqs::Node>> answer = take_answer();
    if (!answer) return answer.error();
    if (*answer) return **answer;
  }
}

std::string SqsConnection::broker() const {
  std::string product = printable(parser_->incoming().find("server").value_or("SQS"));
  std::ranges::replace(product, '/', ' ');
  return product;
}

Result<sqs::Node> SqsConnection::read_answer(const http::Incoming& response) {
  const sqs::OrFault<sqs::Node> answer = document_->read_json(response.body);
  if (response.status == 200 && answer && answer->children_of("Failed").empty()) return *answer;
  const std::string reason = answer && response.status == 200
                                 ? sqs::to_json(answer->children_of("Failed").front())
                                 : std::string(response.body);
  return Failure{fmt::format("{} failed, with status {}: {}", action_, response.status,
                             printable(sqs::excerpt(reason)))};
}

}  // namespace koine::bench
