#include "sdk/sqs/api.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace koine::sdk {
namespace {

constexpr std::size_t sqs_error_size_max = 500;

struct SqsError {
  std::string_view code;
  std::string_view message;
  bool is_servers_fault = false;
};

/// `com.amazonaws.sqs#X` and `AWS.SimpleQueueService.X` are both `X`.
std::string_view short_code(std::string_view code) {
  return code.substr(code.find_last_of("#.") + 1);
}

bool has_part(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Fault to_fault(const SqsError& error, std::string_view action, std::string_view queue,
               std::string_view origin) {
  const std::string_view code = short_code(error.code);
  if (code == "QueueDoesNotExist" || code == "NonExistentQueue") {
    return refused("{} has no queue {}; create it first, as the SDK creates none on SQS", origin,
                   in_quotes(queue));
  }
  // Amazon says `InvalidParameterValue` of a handle whose time has run out.
  if (code == "ReceiptHandleIsInvalid" || code == "MessageNotInflight" ||
      (code == "InvalidParameterValue" && has_part(error.message, "ReceiptHandle"))) {
    return expired();
  }
  // A new transport reads the credentials file again, and may find a new token there.
  const bool may_pass = error.is_servers_fault || has_part(code, "Throttl") ||
                        code == "OverLimit" || code.starts_with("ExpiredToken");
  return {may_pass ? Fault::Kind::Lost : Fault::Kind::Refused,
          fmt::format("{} answered {}{}{} with {}: {}", origin, action, queue.empty() ? "" : " on ",
                      queue, printable(shortened(code, sqs_error_size_max)),
                      printable(shortened(error.message, sqs_error_size_max)))};
}

}  // namespace

const Json& json_member(const Json& object, std::string_view name) {
  static const Json none;
  const auto found = object.find(name);
  return found != object.end() ? *found : none;
}

std::string_view json_text(const Json& object, std::string_view name) {
  const auto* const text = json_member(object, name).get_ptr<const std::string*>();
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

Outcome<void> SqsApi::greet() {
  constexpr std::string_view action = "ListQueues";
  const Outcome<HttpResponse> response = post(action, {{"MaxResults", 1}}, {});
  KOINE_TRY(response);
  if (has_part(response->body, "AccessDenied")) return {};
  KOINE_TRY(read(action, {}, *response));
  return {};
}

Outcome<Json> SqsApi::call(std::string_view action, std::string_view queue, const Json& request,
                           Millis wait) {
  const Outcome<HttpResponse> response = post(action, request, wait);
  KOINE_TRY(response);
  return read(action, queue, *response);
}

Outcome<void> SqsApi::call_batch(std::string_view action, std::string_view queue,
                                 std::string_view queue_url, Json entries) {
  const std::size_t count = entries.size();
  for (std::size_t index = 0; index < count; ++index) entries[index]["Id"] = std::to_string(index);
  const Outcome<Json> answer =
      call(action, queue, {{"QueueUrl", queue_url}, {"Entries", std::move(entries)}});
  KOINE_TRY(answer);
  std::optional<Fault> worst;
  for (const Json& failure : json_member(*answer, "Failed")) {
    if (worst && worst->kind != Fault::Kind::Expired) break;
    worst = to_fault({json_text(failure, "Code"), json_text(failure, "Message"),
                      json_member(failure, "SenderFault") != true},
                     action, queue, http_.origin());
  }
  if (worst) return *worst;
  if (json_member(*answer, "Successful").size() != count)
    return lost("{} left out some entries when it answered {}", http_.origin(), action);
  return {};
}

Outcome<HttpResponse> SqsApi::post(std::string_view action, const Json& request, Millis wait) {
  const std::array<std::string, 2> headers{"Content-Type: application/x-amz-json-1.0",
                                           fmt::format("X-Amz-Target: AmazonSQS.{}", action)};
  // Only a queue's name can be other than UTF-8 here, and the broker will not know it.
  return http_.post(headers, request.dump(-1, ' ', false, Json::error_handler_t::replace), wait);
}

Outcome<Json> SqsApi::read(std::string_view action, std::string_view queue,
                           const HttpResponse& response) const {
  const bool is_success = response.status == 200;
  if (is_success && response.body.empty()) return Json::object();
  Json answer = Json::parse(response.body, nullptr, false);
  if (is_success && answer.is_object()) return answer;

  const std::string status = fmt::format("status {}", response.status);
  SqsError error{json_text(answer, "__type"), json_text(answer, "message"),
                 response.status >= 500 || response.status == 429 || response.status == 408};
  if (error.message.empty()) error.message = json_text(answer, "Message");
  if (error.code.empty()) {
    error.code = status;
    error.message = response.status == 413 ? "the message is too large"
                                           : "the answer is not in SQS's JSON protocol";
  }
  return to_fault(error, action, queue, http_.origin());
}

}  // namespace koine::sdk
