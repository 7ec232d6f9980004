#pragma once

#include <optional>

#include "base/time.h"
#include "wire/amqp10/types.h"

// The described lists of AMQP 1.0, each with its fields in their order on the wire. Views are
// borrowed from the frame.
namespace koine::amqp10 {

namespace sender_settles {
inline constexpr std::uint8_t never = 0;
inline constexpr std::uint8_t always = 1;
inline constexpr std::uint8_t as_it_likes = 2;
}  // namespace sender_settles

struct Fault {
  static constexpr Descriptor descriptor = Descriptor::Error;
  Symbol condition;
  std::optional<std::string_view> description;
  Encoded info;
};

struct Open {
  static constexpr Descriptor descriptor = Descriptor::Open;
  std::string_view container_id;
  std::optional<std::string_view> hostname;
  std::uint32_t max_frame_size = UINT32_MAX;
  std::uint16_t channel_max = UINT16_MAX;
  std::optional<std::uint32_t> idle_time_out;
  Encoded outgoing_locales;
  Encoded incoming_locales;
  Encoded offered_capabilities;
  Encoded desired_capabilities;
  Encoded properties;
};

struct Begin {
  static constexpr Descriptor descriptor = Descriptor::Begin;
  std::optional<std::uint16_t> remote_channel;
  std::uint32_t next_outgoing_id = 0;
  std::uint32_t incoming_window = 0;
  std::uint32_t outgoing_window = 0;
  std::uint32_t handle_max = UINT32_MAX;
  Encoded offered_capabilities;
  Encoded desired_capabilities;
  Encoded properties;
};

struct Source {
  static constexpr Descriptor descriptor = Descriptor::Source;
  std::optional<std::string_view> address;
  std::uint32_t durable = 0;
  std::optional<Symbol> expiry_policy;
  std::uint32_t timeout = 0;
  bool dynamic = false;
  Encoded dynamic_node_properties;
  std::optional<Symbol> distribution_mode;
  Encoded filter;
  Encoded default_outcome;
  Encoded outcomes;
  Encoded capabilities;
};

struct Target {
  static constexpr Descriptor descriptor = Descriptor::Target;
  std::optional<std::string_view> address;
  std::uint32_t durable = 0;
  std::optional<Symbol> expiry_policy;
  std::uint32_t timeout = 0;
  bool dynamic = false;
  Encoded dynamic_node_properties;
  Encoded capabilities;
};

/// The target of a link that declares transactions.
struct Coordinator {
  static constexpr Descriptor descriptor = Descriptor::Coordinator;
  Encoded capabilities;
};

struct Attach {
  static constexpr Descriptor descriptor = Descriptor::Attach;
  std::string_view name;
  std::uint32_t handle = 0;
  bool is_receiver = false;
  std::uint8_t snd_settle_mode = sender_settles::as_it_likes;
  std::uint8_t rcv_settle_mode = 0;
  Encoded source;
  Encoded target;
  Encoded unsettled;
  bool incomplete_unsettled = false;
  std::optional<std::uint32_t> initial_delivery_count;
  std::optional<std::uint64_t> max_message_size;
  Encoded offered_capabilities;
  Encoded desired_capabilities;
  Encoded properties;
};

struct Flow {
  static constexpr Descriptor descriptor = Descriptor::Flow;
  std::optional<std::uint32_t> next_incoming_id;
  std::uint32_t incoming_window = 0;
  std::uint32_t next_outgoing_id = 0;
  std::uint32_t outgoing_window = 0;
  std::optional<std::uint32_t> handle;
  std::optional<std::uint32_t> delivery_count;
  std::optional<std::uint32_t> link_credit;
  std::optional<std::uint32_t> available;
  bool drain = false;
  bool echo = false;
  Encoded properties;
};

struct Transfer {
  static constexpr Descriptor descriptor = Descriptor::Transfer;
  std::uint32_t handle = 0;
  std::optional<std::uint32_t> delivery_id;
  std::optional<Bytes> delivery_tag;
  std::uint32_t message_format = 0;
  bool settled = false;
  bool more = false;
  std::optional<std::uint8_t> rcv_settle_mode;
  Encoded state;
  bool resume = false;
  bool aborted = false;
  bool batchable = false;
};

struct Disposition {
  static constexpr Descriptor descriptor = Descriptor::Disposition;
  bool is_receiver = false;
  std::uint32_t first = 0;
  std::optional<std::uint32_t> last;
  bool settled = false;
  Encoded state;
  bool batchable = false;
};

struct Detach {
  static constexpr Descriptor descriptor = Descriptor::Detach;
  std::uint32_t handle = 0;
  bool closed = false;
  std::optional<Fault> error;
};

struct End {
  static constexpr Descriptor descriptor = Descriptor::End;
  std::optional<Fault> error;
};

struct Close {
  static constexpr Descriptor descriptor = Descriptor::Close;
  std::optional<Fault> error;
};

// The states of a delivery.

struct Accepted {
  static constexpr Descriptor descriptor = Descriptor::Accepted;
};

struct Released {
  static constexpr Descriptor descriptor = Descriptor::Released;
};

struct Rejected {
  static constexpr Descriptor descriptor = Descriptor::Rejected;
  std::optional<Fault> error;
};

struct Modified {
  static constexpr Descriptor descriptor = Descriptor::Modified;
  bool delivery_failed = false;
  bool undeliverable_here = false;
  Encoded message_annotations;
};

struct Declared {
  static constexpr Descriptor descriptor = Descriptor::Declared;
  Bytes txn_id;
};

struct TransactionalState {
  static constexpr Descriptor descriptor = Descriptor::TransactionalState;
  Bytes txn_id;
  Encoded outcome;
};

// The bodies of messages to a coordinator.

struct Declare {
  static constexpr Descriptor descriptor = Descriptor::Declare;
  Encoded global_id;
};

struct Discharge {
  static constexpr Descriptor descriptor = Descriptor::Discharge;
  Bytes txn_id;
  bool fail = false;
};

// SASL.

struct SaslMechanisms {
  static constexpr Descriptor descriptor = Descriptor::SaslMechanisms;
  Encoded mechanisms;
};

struct SaslInit {
  static constexpr Descriptor descriptor = Descriptor::SaslInit;
  Symbol mechanism;
  std::optional<Bytes> initial_response;
  std::optional<std::string_view> hostname;
};

struct SaslChallenge {
  static constexpr Descriptor descriptor = Descriptor::SaslChallenge;
  Bytes challenge;
};

struct SaslResponse {
  static constexpr Descriptor descriptor = Descriptor::SaslResponse;
  Bytes response;
};

struct SaslOutcome {
  static constexpr Descriptor descriptor = Descriptor::SaslOutcome;
  /// 0 is success, and 1 is wrong credentials.
  std::uint8_t code = 0;
  std::optional<Bytes> additional_data;
};

// Sections of a message.

struct Header {
  static constexpr Descriptor descriptor = Descriptor::Header;
  bool durable = false;
  std::optional<std::uint8_t> priority;
  std::optional<std::uint32_t> ttl;
  bool first_acquirer = false;
  std::uint32_t delivery_count = 0;
};

struct Properties {
  static constexpr Descriptor descriptor = Descriptor::Properties;
  Encoded message_id;
  std::optional<Bytes> user_id;
  std::optional<std::string_view> to;
  std::optional<std::string_view> subject;
  std::optional<std::string_view> reply_to;
  Encoded correlation_id;
  std::optional<Symbol> content_type;
  std::optional<Symbol> content_encoding;
  std::optional<WallTime> absolute_expiry_time;
  std::optional<WallTime> creation_time;
  std::optional<std::string_view> group_id;
  std::optional<std::uint32_t> group_sequence;
  std::optional<std::string_view> reply_to_group_id;
};

}  // namespace koine::amqp10
