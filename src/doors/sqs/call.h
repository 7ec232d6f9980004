#pragma once

#include <optional>
#include <string>
#include <vector>

#include "access/host_handle.h"
#include "base/digest.h"
#include "doors/sqs/commons.h"

namespace koine::sqs {

using Handled = OrFault<void>;

/// What a sender is told about one message.
struct Sent {
  Uuid id{};
  Md5Digest body_md5{};
  std::optional<Md5Digest> attributes_md5;
  std::optional<Md5Digest> system_attributes_md5;
  std::optional<std::uint64_t> sequence_number;
};

/// What a ReceiveMessage asks for. It borrows nothing, because it may have to wait.
struct Reception {
  std::string queue;
  std::string region;
  bool is_fifo = false;
  std::size_t count_max = 1;
  Duration visibility_timeout{};
  Duration wait_time{};
  /// One bit for each `SystemAttribute`.
  std::uint32_t system_attributes = 0;
  std::vector<std::string> attribute_patterns;
  /// For `Attempts`. Empty if the request has no attempt id.
  std::string attempt_key;
};

/// One request, on its way through an action.
struct Call {
  HostHandle& handle;
  Commons& commons;
  const Node& input;
  Reply& reply;
  /// For queue URLs.
  bool is_https = false;
  std::string_view host;
  /// Names the queue if the parameters do not.
  std::string_view path;
  std::string_view region;
  /// From the HTTP request, for each message that has none of its own.
  std::string_view trace_header;
  /// The entries of a batch that were dealt with before it stalled.
  std::vector<OrFault<Sent>>& sent;
  /// Set by an action that has no answer yet.
  std::optional<Reception> waits_for;

  [[nodiscard]] std::string url_of(std::string_view queue) const;
};

/// A queue that a request names. `info` is valid until the next call that changes a queue.
struct Target {
  std::string name;
  QueueInfo info;

  [[nodiscard]] bool is_fifo() const { return info.spec->order == PartitionOrder::ByKey; }
};

/// The name in the request's URL.
[[nodiscard]] OrFault<std::string> queue_named_by(const Call& call);
/// The queue of the request's URL, if the user has any right on it. The action checks its own.
[[nodiscard]] OrFault<Target> target_of(const Call& call);
/// The same for a send.
[[nodiscard]] OrFault<Target> destination_of(const Call& call);
/// The same for a change to the queue's attributes or tags, which must be made without a stall.
[[nodiscard]] OrFault<Target> target_to_change(const Call& call);
/// The same for a look at the queue itself. It waits for what it sees to be durable.
[[nodiscard]] OrFault<Target> inspect_target(const Call& call);
[[nodiscard]] OrFault<Target> inspect_queue(const Call& call, std::string name);

/// For group, de-duplication and attempt ids. An empty one passes.
[[nodiscard]] Handled check_token(std::string_view name, std::string_view token);

[[nodiscard]] Fault to_fault(Error error, const HostHandle& handle);

/// Whether it is no refusal: the request is to be tried again when the host has made progress.
[[nodiscard]] inline bool is_stall(const Fault& fault) {
  return fault.kind == FaultKind::RequestThrottled;
}

template <typename T>
[[nodiscard]] Handled handled(const Call& call, const Answer<T>& answer) {
  if (answer) return {};
  return to_fault(answer.error(), call.handle);
}

}  // namespace koine::sqs
