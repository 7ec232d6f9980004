#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace koine::sqs {

enum class FaultKind : std::uint8_t {
  AccessDenied,
  BatchEntryIdsNotDistinct,
  BatchRequestTooLong,
  EmptyBatchRequest,
  IncompleteSignature,
  InvalidAction,
  InvalidAttributeName,
  InvalidAttributeValue,
  InvalidBatchEntryId,
  InvalidMessageContents,
  InvalidParameterValue,
  MalformedRequest,
  MessageNotInflight,
  MissingAction,
  MissingAuthenticationToken,
  MissingParameter,
  OverLimit,
  QueueDoesNotExist,
  QueueNameExists,
  ReceiptHandleIsInvalid,
  RequestThrottled,
  ResourceNotFound,
  ServiceUnavailable,
  SignatureDoesNotMatch,
  TooManyEntriesInBatchRequest,
  UnsupportedOperation,
};

struct Fault {
  FaultKind kind{};
  std::string message;
};

template <typename T>
using OrFault = Result<T, Fault>;

/// How a kind of fault is shown.
struct FaultNames {
  /// For the JSON protocol.
  std::string_view shape;
  /// For the Query protocol, and for an entry of a batch.
  std::string_view code;
  int status = 400;

  [[nodiscard]] bool is_senders() const { return status < 500; }
};

[[nodiscard]] FaultNames names_of(FaultKind kind);

[[nodiscard]] Fault missing_parameter(std::string_view name);
[[nodiscard]] Fault invalid_parameter(std::string_view name, std::string_view value,
                                      std::string_view reason);

/// A client's text, cut to a length that suits a message.
[[nodiscard]] std::string_view excerpt(std::string_view text);

}  // namespace koine::sqs
