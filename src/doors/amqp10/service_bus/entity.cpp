#include "doors/amqp10/service_bus/entity.h"

#include <boost/algorithm/string/find.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "access/arguments.h"
#include "core/group_notes.h"
#include "wire/amqp10/item.h"
#include "wire/amqp10/writer.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr std::string_view management_suffix = "/$management";
constexpr std::string_view dead_letter_suffix = "/$DeadLetterQueue";
constexpr std::string_view transfer_suffix = "/$Transfer";
constexpr std::string_view subscriptions_infix = "/Subscriptions/";

bool strip_suffix(std::string_view& path, std::string_view suffix) {
  if (!boost::iends_with(path, suffix)) return false;
  path.remove_suffix(suffix.size());
  return true;
}

/// The name of the queue that differs at most in case, or else `name` itself.
std::string match_queue(HostHandle& handle, std::string_view name) {
  std::string match(name);
  const Answer<QueueInfo> exact = handle.peek_queue(name);
  if (exact || exact.error() != Error::QueueNotFound) return match;
  handle.for_each_queue([&](std::string_view other, const QueueInfo&) {
    if (other.size() == name.size() && boost::iequals(other, name)) match = other;
  });
  return match;
}

Answer<void> provide_subscription(HostHandle& handle, Entity& entity) {
  const auto names = entity.group_in(handle).siblings();
  KOINE_TRY(names);
  if (std::ranges::count(*names, entity.group) > 0) return {};
  for (const std::string& name : *names) {
    if (boost::iequals(name, entity.group)) entity.group = name;
  }
  return handle.ensure_group(entity.queue, entity.group, {});
}

Answer<void> provide_queue(HostHandle& handle, const std::string& name, QueueKind kind) {
  if (name.starts_with(reserved_prefix) && !handle.peek_destination(name))
    return Error::QueueNotFound;
  KOINE_TRY(handle.ensure_queue(name, {.kind = kind, .implicit = true}));
  return {};
}

}  // namespace

std::string Settings::encode() const {
  return encode_map([this](Writer& writer) {
    writer.entry("lock-duration", lock_duration.count());
    writer.entry("max-delivery-count", max_delivery_count);
    writer.entry("requires-session", requires_session);
    writer.entry("duplicate-window", duplicate_window.count());
    writer.entry("dead-letters-to", dead_letters_to);
  });
}

Settings Settings::decode(ByteView note) {
  const Item map = Item::of({note});
  const auto duration = [&map](std::string_view name, Millis usual) {
    return std::clamp(Millis(map.find(name).as_signed().value_or(usual.count())), {}, duration_max);
  };
  const Settings usual;
  return {duration("lock-duration", usual.lock_duration),
          static_cast<std::uint32_t>(
              map.find("max-delivery-count").as_unsigned().value_or(usual.max_delivery_count)),
          map.find("requires-session").as_bool(), duration("duplicate-window", {}),
          std::string(map.find("dead-letters-to").as_text().value_or(""))};
}

std::string Entity::path() const {
  return group.empty() ? queue : fmt::format("{}{}{}", queue, subscriptions_infix, group);
}

std::string Entity::dead_letter_queue() const {
  if (!settings.dead_letters_to.empty()) return settings.dead_letters_to;
  return path().append(dead_letter_suffix);
}

TakeSpec Entity::locked_take() const {
  TakeSpec take{.group = group, .lease_duration = settings.lock_duration};
  if (!is_dead_letter_queue) {
    take.last_resort =
        std::make_shared<LastResort>(LastResort{dead_letter_queue(), settings.max_delivery_count});
  }
  return take;
}

std::string Entity::note_name(std::string_view what) const {
  return fmt::format("{}service-bus/{}", group_note_prefix(group), what);
}

std::optional<ByteView> Entity::note(HostHandle& handle, std::string_view what) const {
  const Answer<QueueInfo> info = handle.find_queue(queue);
  if (!info) return std::nullopt;
  const auto found = info->notes->find(note_name(what));
  if (found == info->notes->end()) return std::nullopt;
  return found->second;
}

std::string_view path_of(std::string_view address) {
  if (const std::size_t scheme_end = address.find("://"); scheme_end != std::string_view::npos) {
    address.remove_prefix(std::min(address.find('/', scheme_end + 3), address.size()));
  }
  while (address.starts_with('/')) address.remove_prefix(1);
  while (address.ends_with('/')) address.remove_suffix(1);
  return address;
}

bool is_management(std::string_view address) {
  return boost::iends_with(address, management_suffix);
}

bool is_own_address(std::string_view address) {
  return is_management(address) || boost::iends_with(address, dead_letter_suffix) ||
         address.starts_with("sb://") ||
         (!address.starts_with('/') && address.find(subscriptions_infix) != std::string_view::npos);
}

Result<Entity, Refusal> open_entity(HostHandle& handle, std::string_view address) {
  std::string_view path = path_of(address);
  strip_suffix(path, management_suffix);
  const bool wants_dead_letters = strip_suffix(path, dead_letter_suffix);
  const bool wants_transfers = wants_dead_letters && strip_suffix(path, transfer_suffix);
  if (path.empty() || path.size() + dead_letter_suffix.size() > name_size_max) {
    return refuse(condition::invalid_field, "the path of an entity has 1 to {} bytes",
                  name_size_max - dead_letter_suffix.size());
  }
  const auto infix = boost::ifind_last(path, subscriptions_infix);
  Entity entity{match_queue(handle, {path.begin(), infix.begin()}), {infix.end(), path.end()}};
  KOINE_TRY(to_handled(
      provide_queue(handle, entity.queue, infix ? QueueKind::Topic : QueueKind::Work), path));
  if (infix) KOINE_TRY(to_handled(provide_subscription(handle, entity), path));
  entity.settings = Settings::decode(entity.note(handle, "settings").value_or(""));
  if (!wants_dead_letters) return entity;
  Entity dead_letters{fmt::format("{}{}{}", entity.path(), wants_transfers ? transfer_suffix : "",
                                  dead_letter_suffix),
                      "",
                      true,
                      {.lock_duration = entity.settings.lock_duration, .requires_session = false}};
  KOINE_TRY(
      to_handled(provide_queue(handle, dead_letters.queue, QueueKind::Work), dead_letters.queue));
  return dead_letters;
}

}  // namespace koine::amqp10::service_bus
