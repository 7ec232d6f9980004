#include <fmt/core.h>

#include "doors/sqs/door.h"
#include "fuzz/client.h"
#include "fuzz/target.h"
#include "wire/http/parser.h"
#include "wire/http/writer.h"
#include "wire/sqs/attributes.h"
#include "wire/sqs/message_codec.h"
#include "wire/sqs/signature.h"
#include "wire/sqs/stored_head.h"

namespace koine::fuzz {
namespace {

/// The requests that the parser finds, when it is offered that many more bytes at a time.
std::vector<std::string> http_requests_in(ByteView input, std::size_t piece_size) {
  using enum http::Parser::State;
  std::vector<std::string> found;
  http::Parser parser(http::Parser::Reads::Requests, kibibyte);
  for (std::size_t start = 0, end = 0; start < input.size();) {
    end = std::min(end + piece_size, input.size());
    start += parser.feed(input.substr(start, end - start));
    if (parser.state() == Complete) {
      const http::Incoming& request = parser.incoming();
      found.push_back(fmt::format("{} {} {} {} {}", request.method, request.path(), request.query(),
                                  request.headers.size(), request.body));
      parser.next();
    } else if (end == input.size() || (parser.state() != InHead && parser.state() != InBody)) {
      break;
    }
  }
  return found;
}

void fuzz_http(ByteView input) {
  KOINE_CHECK(http_requests_in(input, 3) == http_requests_in(input, input.size()));
}

/// What has been read can be written as JSON that reads the same.
void check_parameters(const sqs::OrFault<sqs::Node>& parameters) {
  if (!parameters) return;
  static sqs::Document again;
  const sqs::OrFault<sqs::Node> reread = again.read_json(sqs::to_json(*parameters));
  KOINE_CHECK(!reread || reread->child_count == parameters->child_count);
  Buffer packed;
  const std::span<const sqs::Node> entries = parameters->children_of("MessageAttributes");
  if (!sqs::pack_checked(packed, entries)) return;
  for (const sqs::Node& entry : entries) {
    KOINE_CHECK(sqs::find_attribute(packed.view(), entry.name).has_value());
  }
}

void fuzz_sqs_json(ByteView input) {
  static sqs::Document document;
  check_parameters(document.read_json_request(input));
}

void fuzz_sqs_query(ByteView input) {
  static sqs::Document document;
  check_parameters(document.read_query_request("", input));
}

void fuzz_sqs_signature(ByteView input) {
  const auto header = [](std::string_view name) { return std::string(name); };
  for (const auto& claim : {sqs::claim_in_headers(input, input), sqs::claim_in_query(input)}) {
    if (!claim) continue;
    std::ignore = sqs::parse_signing_time(claim->time);
    KOINE_CHECK(claim->region().size() + claim->key_id().size() <= claim->credential.size());
    KOINE_CHECK(sqs::sign({"GET", input, input, header, ""}, *claim, "secret").size() == 64);
  }
}

void fuzz_sqs_head(ByteView input) {
  const RawMessage raw{.format = Format::Sqs, .head = input, .body = input};
  const Message message = sqs::codec().decode(raw);
  for (const Field& header : message.headers) {
    std::ignore = sqs::codec().find_header(raw, header.name);
  }
  Buffer packed;
  sqs::pack_attributes_of(packed, message, [](std::string_view) { return true; });
}

std::string sqs_head_seed() {
  Buffer attributes;
  sqs::pack(attributes, {"count", "Number", "-1.5"});
  sqs::pack(attributes, {"type", "String", "order"});
  Buffer head;
  sqs::write_stored_head(head, {.group_id = "g", .attributes = attributes.view()});
  return std::string(head.view());
}

/// Each line is a request's body, so that a mutation need not mend a Content-Length. JSON follows
/// the name of its action.
void converse_in_sqs(ByteView input) {
  Buffer requests;
  while (!input.empty()) {
    ByteView line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(line.size() + 1, input.size()));
    http::Writer request(requests, "POST", "/0/q");
    if (const std::size_t brace = line.find('{'); brace != ByteView::npos) {
      request.add("X-Amz-Target", line.substr(0, brace));
      line.remove_prefix(brace);
    }
    request.finish({line});
  }
  sqs::Commons commons;
  converse([&](Gate& gate, Link& link) { return sqs::open_door(gate, link, commons); },
           requests.view());
}

constexpr const char* standard_seed = R"(CreateQueue{"QueueName":"d","tags":{"a":"b"}}
CreateQueue{"QueueName":"q","Attributes":{"VisibilityTimeout":"0","RedrivePolicy":"{\"deadLetterTargetArn\":\"arn:aws:sqs:::d\",\"maxReceiveCount\":1}"}}
SendMessageBatch{"Entries":[{"Id":"a","MessageBody":"a"},{"Id":"b","MessageBody":"b","DelaySeconds":1}]}
ReceiveMessage{"MaxNumberOfMessages":2,"AttributeNames":["All"]}
StartMessageMoveTask{"SourceArn":"arn:aws:sqs:::d"}
ListMessageMoveTasks{"SourceArn":"arn:aws:sqs:::d"}
AddPermission{"Label":"l","AWSAccountIds":["1"],"Actions":["*"]}
RemovePermission{"Label":"l"}
ReceiveMessage{"WaitTimeSeconds":2}
DeleteQueue{})";

constexpr const char* fifo_seed =
    R"(Action=CreateQueue&QueueName=q.fifo&Attribute.1.Name=FifoQueue&Attribute.1.Value=true
Action=SendMessage&QueueUrl=q.fifo&MessageBody=a&MessageGroupId=g&MessageDeduplicationId=d
Action=ReceiveMessage&QueueUrl=q.fifo&ReceiveRequestAttemptId=a&MessageAttributeName.1=All
Action=GetQueueAttributes&QueueUrl=q.fifo&AttributeName.1=All
Action=TagQueue&QueueUrl=q.fifo&Tag.1.Key=a&Tag.1.Value=b
Action=ListQueues&MaxResults=1
Action=PurgeQueue&QueueUrl=q.fifo)";

}  // namespace

std::vector<Target> sqs_targets() {
  return {
      {"http_requests",
       fuzz_http,
       {"GET /a?b=c HTTP/1.0\r\nHost: h\r\n\r\nPOST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nab",
        "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;a=b\r\nab\r\n0\r\nA: b\r\n\r\n"}},
      {"sqs_json",
       fuzz_sqs_json,
       {R"({"Entries":[{"Id":"\u017c","DelaySeconds":1.5,"x":null}],"MessageAttributes":)"
        R"({"n":{"DataType":"Number","StringValue":"1"},"b":{"DataType":"Binary","BinaryValue":"AA=="}}})"}},
      {"sqs_query",
       fuzz_sqs_query,
       {"AttributeName.1=All&MessageAttribute.1.Name=a+b&MessageAttribute.1.Value.DataType=String&"
        "MessageAttribute.1.Value.StringValue=%C5%BC&SendMessageBatchRequestEntry.2.Id=a"}},
      {"sqs_signatures",
       fuzz_sqs_signature,
       {"AWS4-HMAC-SHA256 Credential=k/20240229/r/sqs/aws4_request, SignedHeaders=a;b, Signature=0",
        "X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Date=20240229T235959Z&X-Amz-Expires=60"}},
      {"sqs_heads", fuzz_sqs_head, {sqs_head_seed()}},
      {"sqs_door", converse_in_sqs, {standard_seed, fifo_seed}},
  };
}

}  // namespace koine::fuzz
