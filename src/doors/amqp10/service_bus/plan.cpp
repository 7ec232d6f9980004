#include "doors/amqp10/service_bus/plan.h"

#include "base/digest.h"
#include "doors/amqp10/service_bus/rules.h"

namespace koine::amqp10::service_bus {
namespace {

Answer<void> keep_note(HostHandle& handle, const Entity& entity, std::string_view what,
                       ByteView value) {
  if (entity.note(handle, what) == value) return {};
  return handle.set_note(entity.queue, entity.note_name(what), value);
}

}  // namespace

Handled carry_out(HostHandle& handle, const Plan& plan) {
  const Entity& entity = plan.entity;
  const std::string path = entity.path();
  if (entity.dead_letter_queue().size() > name_size_max)
    return to_refusal(Error::InvalidName, path);
  const QueueKind kind =
      plan.is_topic || !entity.group.empty() ? QueueKind::Topic : QueueKind::Work;
  const Answer<QueueKind> found =
      handle.ensure_queue(entity.queue, {.kind = kind, .implicit = true});
  KOINE_TRY(to_handled(found, path));
  if (entity.group.empty() && *found != kind) {
    return refuse(condition::precondition_failed, "it exists as another kind of entity");
  }
  if (!entity.group.empty())
    KOINE_TRY(to_handled(handle.ensure_group(entity.queue, entity.group, {}), path));
  KOINE_TRY(to_handled(keep_note(handle, entity, "settings", entity.settings.encode()), path));
  if (plan.is_topic) return {};
  GroupRules rules{.message_ttl = plan.time_to_live};
  if (plan.dead_letters_expired) rules.expired_to = entity.dead_letter_queue();
  KOINE_TRY(to_handled(entity.group_in(handle).set_rules(rules), path));
  const Sha256Digest digest = sha256(encode_rules(plan.rules));
  if (entity.group.empty() || entity.note(handle, "planned-rules") == view_of(digest)) return {};
  KOINE_TRY(set_rules(handle, entity, plan.rules));
  return to_handled(keep_note(handle, entity, "planned-rules", view_of(digest)), path);
}

}  // namespace koine::amqp10::service_bus
