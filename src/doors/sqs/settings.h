#pragma once

#include <map>

#include "doors/sqs/call.h"

namespace koine::sqs {

inline constexpr std::int64_t delay_seconds_max = 900;
inline constexpr std::int64_t wait_seconds_max = 20;
inline constexpr std::int64_t visibility_seconds_max = 43'200;
inline constexpr std::int64_t message_size_max = mebibyte;

/// An attribute of a queue that a client can set. Its value is kept as a note on the queue.
struct QueueSetting {
  enum class Type : std::uint8_t { Integer, Flag, Choice, Text, Json };

  std::string_view note;
  Type type{};
  /// Empty if the attribute is not shown until it is set.
  std::string_view fallback;
  std::int64_t min = 0;
  std::int64_t max = 0;
  /// The value of a `Choice` that is not the fallback.
  std::string_view alternative;
  bool is_for_fifo = false;

  [[nodiscard]] std::string_view name() const { return note.substr(note.find('.') + 1); }
  [[nodiscard]] std::string_view text_in(const QueueInfo& queue) const;
  [[nodiscard]] std::int64_t number_in(const QueueInfo& queue) const;
};

namespace setting {

using enum QueueSetting::Type;

inline constexpr QueueSetting visibility_timeout{"sqs.VisibilityTimeout", Integer, "30", 0,
                                                 visibility_seconds_max};
inline constexpr QueueSetting delay{"sqs.DelaySeconds", Integer, "0", 0, delay_seconds_max};
inline constexpr QueueSetting wait_time{"sqs.ReceiveMessageWaitTimeSeconds", Integer, "0", 0,
                                        wait_seconds_max};
inline constexpr QueueSetting message_size{"sqs.MaximumMessageSize", Integer, "1048576", 1024,
                                           message_size_max};
inline constexpr QueueSetting retention{"sqs.MessageRetentionPeriod", Integer, "345600", 60,
                                        1'209'600};
inline constexpr QueueSetting redrive_policy{"sqs.RedrivePolicy", Json};
inline constexpr QueueSetting redrive_allow_policy{"sqs.RedriveAllowPolicy", Json};
inline constexpr QueueSetting policy{"sqs.Policy", Json};
inline constexpr QueueSetting kms_key{"sqs.KmsMasterKeyId", Text};
inline constexpr QueueSetting kms_period{"sqs.KmsDataKeyReusePeriodSeconds", Integer, "", 60,
                                         86'400};
inline constexpr QueueSetting managed_encryption{"sqs.SqsManagedSseEnabled", Flag, "false"};
inline constexpr QueueSetting content_deduplication{.note = "sqs.ContentBasedDeduplication",
                                                    .type = Flag,
                                                    .fallback = "false",
                                                    .is_for_fifo = true};
inline constexpr QueueSetting deduplication_scope{"sqs.DeduplicationScope", Choice, "queue", 0, 0,
                                                  "messageGroup",           true};
inline constexpr QueueSetting throughput_limit{"sqs.FifoThroughputLimit", Choice, "perQueue", 0, 0,
                                               "perMessageGroupId",       true};

inline constexpr std::array all{&visibility_timeout,
                                &delay,
                                &wait_time,
                                &message_size,
                                &retention,
                                &redrive_policy,
                                &redrive_allow_policy,
                                &policy,
                                &kms_key,
                                &kms_period,
                                &managed_encryption,
                                &content_deduplication,
                                &deduplication_scope,
                                &throughput_limit};

// These are set by the door.
inline constexpr QueueSetting created_at{"sqs.CreatedTimestamp", Integer, "0"};
inline constexpr QueueSetting modified_at{"sqs.LastModifiedTimestamp", Integer, "0"};
/// In milliseconds, when all is due that a FIFO queue took before its delay was shortened.
inline constexpr QueueSetting held_until{"sqs.HeldUntil", Integer, "0", 0, INT64_MAX};

}  // namespace setting

/// Values that have been checked and put in their usual form. An empty one unsets its attribute.
using Changes = std::map<const QueueSetting*, std::string>;

/// Reads the request's `Attributes`, except for `FifoQueue`.
[[nodiscard]] OrFault<Changes> read_changes(const Call& call, std::string_view queue, bool is_fifo);
Handled apply_changes(const Call& call, std::string_view queue, const Changes& changes);

/// The time now, as the attributes show it.
[[nodiscard]] std::string timestamp_of(const Call& call);
/// `true` or `false`, in any case.
[[nodiscard]] std::optional<bool> parse_flag(std::string_view text);
[[nodiscard]] Fault invalid_attribute_value(std::string_view name, std::string_view reason = {});
[[nodiscard]] Fault unknown_attribute(std::string_view name);

}  // namespace koine::sqs
