#include "doors/amqp10/service_bus/operations.h"

#include "doors/amqp10/engine/client.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr std::string_view operation_prefix = "com.microsoft:";

constexpr std::pair<std::string_view, Served (*)(Request&)> operations[] = {
    {"peek-message", peek_messages},
    {"schedule-message", schedule_messages},
    {"cancel-scheduled-message", cancel_scheduled_messages},
    {"receive-by-sequence-number", receive_deferred},
    {"renew-lock", renew_locks},
    {"update-disposition", update_dispositions},
    {"renew-session-lock", renew_session_lock},
    {"get-session-state", get_session_state},
    {"set-session-state", set_session_state},
    {"get-message-sessions", list_sessions},
    {"add-rule", add_rule},
    {"remove-rule", remove_rule},
    {"enumerate-rules", list_rules},
};

class ManagementNode final : public NodeInlet {
 public:
  ManagementNode(const Attaching& attaching, Entity entity, Pass pass, SessionLocks& locks)
      : NodeInlet(attaching), entity_(std::move(entity)), pass_(std::move(pass)), locks_(locks) {}

 private:
  std::optional<Reply> serve(const Incoming& message, Transaction* transaction) override {
    const Served served = carry_out(message, transaction);
    if (!served && served.error().is_stall()) return std::nullopt;
    headway_ = {};
    return served ? *served : reply_to(served.error());
  }

  Served carry_out(const Incoming& message, const Transaction* transaction) {
    KOINE_TRY(pass_.check(host().wall_time()));
    if (transaction != nullptr) {
      return refuse(condition::not_implemented, "a management request cannot be in a transaction");
    }
    const std::string_view asked =
        message.application_properties.find("operation").as_text().value_or("");
    Request request{client(), host(), entity_, locks_, message.value, headway_};
    for (const auto& [name, run] : operations) {
      if (asked.starts_with(operation_prefix) && asked.substr(operation_prefix.size()) == name)
        return run(request);
    }
    return refuse(condition::not_implemented, "operation {} is not supported", in_quotes(asked));
  }

  const Entity entity_;
  Pass pass_;
  SessionLocks& locks_;
  Headway headway_;
};

}  // namespace

Reply reply_listing(std::string_view key, const Headway& headway) {
  return reply_with(
      headway.element_count > 0 ? status::ok : status::no_content, encode_map([&](Writer& writer) {
        writer.put(key);
        writer.list([&] { writer.splice(headway.elements.view(), headway.element_count); });
      }));
}

Refusal missing(std::string_view key) {
  return refuse(condition::argument_error, "the request's '{}' is missing or of the wrong type",
                key);
}

Handled scan(Request& request, const SightingVisitor& visit, const std::function<bool()>& is_done) {
  const Entity& entity = request.entity;
  KOINE_TRY(to_handled(request.host.check_read(entity.queue), entity.queue));
  const Answer<QueueInfo> queue = request.host.peek_queue(entity.queue);
  KOINE_TRY(to_handled(queue, entity.queue));
  // A topic itself holds only what is scheduled, and a subscription none of that.
  const bool is_topic = entity.group.empty() && queue->spec->kind != QueueKind::Work;
  const std::uint32_t partition_count = is_topic ? 0 : queue->spec->partitions;
  for (Place& cursor = *request.headway.cursor; !is_done(); cursor = {cursor.partition + 1, 0}) {
    if (cursor.partition >= partition_count) {
      if (cursor.partition > Place::delayed || !entity.group.empty()) break;
      if (cursor.partition < Place::delayed) cursor = {Place::delayed, 0};
    }
    const Answer<bool> is_at_end =
        entity.group_in(request.host).browse({.shows_taken = true}, cursor, visit);
    KOINE_TRY(to_handled(is_at_end, entity.queue));
    if (*is_at_end || is_done()) continue;
    request.client.link.wake();
    return Refusal::stall();
  }
  return {};
}

Opened open_management(const Attaching& attaching, Entity entity, Pass pass, SessionLocks& locks) {
  return open_node<ManagementNode>(attaching, std::move(entity), std::move(pass), locks);
}

}  // namespace koine::amqp10::service_bus
