#include "doors/stomp/destinations.h"

#include "access/arguments.h"
#include "base/text.h"
#include "doors/stomp/queue_headers.h"

namespace koine::stomp {
namespace {

/// Another connection's exclusive queue can still be sent to, but its arguments cannot be seen.
Result<QueueKind, Refusal> find_kind(HostHandle& handle, const Frame& frame,
                                     std::string_view name) {
  const auto arguments = read_queue_arguments(frame);
  KOINE_TRY(arguments);
  const Answer<QueueInfo> queue = handle.find_queue(name);
  if (!queue && queue.error() == Error::QueueLocked && arguments->empty()) return QueueKind::Work;
  KOINE_TRY(to_handled(queue, name));
  KOINE_TRY(require_arguments(*arguments, name, *queue->spec));
  return queue->spec->kind;
}

bool is_missing(HostHandle& handle, std::string_view name) {
  const Answer<QueueInfo> queue = handle.peek_queue(name);
  return !queue && queue.error() == Error::QueueNotFound;
}

Handled add_arguments(const Frame& frame, std::string_view name, QueueType default_type,
                      QueueSpec& spec) {
  if (spec.kind == QueueKind::Topic) return Refusal{"a MULTICAST address takes no queue arguments"};
  auto arguments = read_queue_arguments(frame);
  KOINE_TRY(arguments);
  spec.arguments = std::move(*arguments);
  spec.implicit = false;
  default_queue_type(spec, default_type);
  const auto applied = apply_queue_arguments(spec);
  if (!applied) return Refusal{printable(applied.error().describe("queue " + in_quotes(name)))};
  return {};
}

}  // namespace

Result<Target, Refusal> read_target(const Frame& frame, std::string_view type_header,
                                    Address& address) {
  const auto destination = frame.find("destination");
  if (!destination) return missing_header("destination");
  if (!parse_address(*destination, address)) {
    return bad_header("destination", *destination,
                      "a name, /queue/name, /amq/queue/name, /topic/key or /exchange/name/key");
  }
  if (address.form == Address::Form::TempQueue) {
    return Refusal{in_quotes(*destination) + " may only be named in a reply-to header"};
  }
  const auto type = frame.find(type_header);
  if (!type) return Target{*destination};
  if (type == "MULTICAST") return Target{*destination, QueueKind::Topic};
  if (address.form == Address::Form::Exchange) {
    return bad_header(type_header, *type, "MULTICAST for a topic or an exchange");
  }
  if (type == "ANYCAST") return Target{*destination, QueueKind::Work};
  return bad_header(type_header, *type, "ANYCAST or MULTICAST");
}

Handled read_flag(const Frame& frame, std::string_view name, bool& flag) {
  const auto value = frame.find(name);
  if (!value) return {};
  // The capitals are how Python and C# print a boolean.
  flag = value == "true" || value == "True";
  if (!flag && value != "false" && value != "False") {
    return bad_header(name, *value, "true or false");
  }
  return {};
}

Result<QueueSpec, Refusal> read_queue_spec(const Frame& frame, QueueSpec spec) {
  KOINE_TRY(read_flag(frame, "durable", spec.durable));
  KOINE_TRY(read_flag(frame, "auto-delete", spec.auto_delete));
  KOINE_TRY(read_flag(frame, "exclusive", spec.exclusive));
  return spec;
}

Result<QueueKind, Refusal> ensure_queue(HostHandle& handle, const Frame& frame,
                                        std::string_view name, QueueSpec spec) {
  if (const bool is_reserved = name.starts_with(reserved_prefix);
      is_reserved || has_queue_arguments(frame)) {
    if (!is_missing(handle, name)) return find_kind(handle, frame, name);
    if (is_reserved) {
      return Refusal{in_quotes(name) + " does not exist, and amq. is a reserved prefix"};
    }
    KOINE_TRY(add_arguments(frame, name, handle.default_type(), spec));
  }
  const Answer<QueueKind> kind = handle.ensure_queue(name, spec);
  KOINE_TRY(to_handled(kind, name));
  return *kind;
}

Result<QueueKind, Refusal> provide_queue(HostHandle& handle, const Frame& frame,
                                         const Target& target, const Address& address,
                                         QueueKind default_kind) {
  const auto spec =
      read_queue_spec(frame, {.kind = target.kind.value_or(default_kind), .implicit = true});
  KOINE_TRY(spec);
  const bool may_create =
      address.form == Address::Form::Bare || address.form == Address::Form::Queue;
  auto kind = may_create ? ensure_queue(handle, frame, address.name, *spec)
                         : find_kind(handle, frame, address.name);
  if (kind && target.kind && (target.kind == QueueKind::Topic) != (*kind == QueueKind::Topic)) {
    return Refusal{in_quotes(target.destination) + (*kind == QueueKind::Topic
                                                        ? " is MULTICAST, not ANYCAST"
                                                        : " is ANYCAST, not MULTICAST")};
  }
  return kind;
}

}  // namespace koine::stomp
