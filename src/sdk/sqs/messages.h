#pragma once

#include "koine/json.h"
#include "sdk/sqs/settings.h"
#include "sdk/transport/parcel.h"

// Parcels as SQS's messages, and back.

namespace koine::sdk {

struct SqsEntry {
  /// The members of `SendMessage`, without the queue.
  Json fields;
  /// As SQS counts it against a batch's limit.
  std::size_t size = 0;
  /// A header that SQS has no room for or does not allow, if there is one.
  std::string left_out;
};

/// Fails if the delay cannot be kept.
[[nodiscard]] Outcome<SqsEntry> to_sqs_entry(const Parcel& parcel, std::string_view queue,
                                             const SqsSettings& settings);

/// One of the messages that `ReceiveMessage` gave. The receipt is left to the caller.
[[nodiscard]] Delivery from_sqs_message(const Json& message);

}  // namespace koine::sdk
