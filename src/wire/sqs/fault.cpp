#include "wire/sqs/fault.h"

#include <fmt/core.h>

#include "base/text.h"

namespace koine::sqs {

FaultNames names_of(FaultKind kind) {
  using enum FaultKind;
  const auto plain = [](std::string_view name, int status = 400) {
    return FaultNames{name, name, status};
  };
  const auto prefixed = [](std::string_view code) {
    return FaultNames{code.substr(code.rfind('.') + 1), code};
  };
  switch (kind) {
    case AccessDenied: return {"AccessDeniedException", "AccessDenied", 403};
    case BatchEntryIdsNotDistinct:
      return prefixed("AWS.SimpleQueueService.BatchEntryIdsNotDistinct");
    case BatchRequestTooLong: return prefixed("AWS.SimpleQueueService.BatchRequestTooLong");
    case EmptyBatchRequest: return prefixed("AWS.SimpleQueueService.EmptyBatchRequest");
    case IncompleteSignature: return plain("IncompleteSignature");
    case InvalidAction: return plain("InvalidAction");
    case InvalidAttributeName: return plain("InvalidAttributeName");
    case InvalidAttributeValue: return plain("InvalidAttributeValue");
    case InvalidBatchEntryId: return prefixed("AWS.SimpleQueueService.InvalidBatchEntryId");
    case InvalidMessageContents: return plain("InvalidMessageContents");
    case InvalidParameterValue: return plain("InvalidParameterValue");
    case MalformedRequest: return {"SerializationException", "MalformedInput"};
    case MessageNotInflight: return prefixed("AWS.SimpleQueueService.MessageNotInflight");
    case MissingAction: return plain("MissingAction");
    case MissingAuthenticationToken: return plain("MissingAuthenticationToken", 403);
    case MissingParameter: return plain("MissingParameter");
    case OverLimit: return plain("OverLimit", 403);
    case QueueDoesNotExist: return {"QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"};
    case QueueNameExists: return {"QueueNameExists", "QueueAlreadyExists"};
    case ReceiptHandleIsInvalid: return plain("ReceiptHandleIsInvalid", 404);
    case RequestThrottled: return plain("RequestThrottled", 403);
    case ResourceNotFound: return plain("ResourceNotFoundException", 404);
    case ServiceUnavailable: return plain("ServiceUnavailable", 503);
    case SignatureDoesNotMatch: return plain("SignatureDoesNotMatch", 403);
    case TooManyEntriesInBatchRequest:
      return prefixed("AWS.SimpleQueueService.TooManyEntriesInBatchRequest");
    case UnsupportedOperation: return prefixed("AWS.SimpleQueueService.UnsupportedOperation");
  }
  KOINE_UNREACHABLE();
}

Fault missing_parameter(std::string_view name) {
  return {FaultKind::MissingParameter,
          fmt::format("The request must contain the parameter {}.", name)};
}

Fault invalid_parameter(std::string_view name, std::string_view value, std::string_view reason) {
  return {FaultKind::InvalidParameterValue,
          fmt::format("Value {} for parameter {} is invalid. Reason: {}", excerpt(value), name,
                      reason)};
}

std::string_view excerpt(std::string_view text) { return shortened(text, 300); }

}  // namespace koine::sqs
