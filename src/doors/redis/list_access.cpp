#include "doors/redis/list_access.h"

#include <fmt/core.h>

#include "base/time_limit.h"

namespace koine::redis {
namespace {

constexpr std::uint64_t elements_per_check = 16;

Parsed<std::uint64_t> in_our_words(const Answer<std::uint64_t>& answer) {
  if (!answer) return Refusal(answer.error());
  return *answer;
}

}  // namespace

Parsed<std::uint64_t> ListAccess::length() {
  KOINE_TRY(check_type());
  return in_our_words(lists_.length(key_));
}

Outcome ListAccess::visit(ListEnd from, std::uint64_t skip, const ListHandle::Visit& visit) {
  const Millis time_max = call_.time_max();
  TimeLimit time(time_max);
  std::uint64_t count = 0;
  bool is_late = false;
  const auto visit_in_time = [&](ElementId id, ByteView element) {
    is_late = ++count % elements_per_check == 0 && time.is_up();
    return !is_late && visit(id, element);
  };
  KOINE_TRY(lists_.visit(key_, from, skip, std::cref(visit_in_time)));
  if (!is_late) return {};
  return Refusal(
      fmt::format("ERR the walk through the list was stopped after {} ms", time_max.count()));
}

Parsed<std::uint64_t> ListAccess::push(ListEnd end, ByteView element, bool is_new) {
  KOINE_TRY(check_size(element));
  return in_our_words(lists_.push(key_, end, element, is_new));
}

Parsed<std::uint64_t> ListAccess::insert(ElementId anchor, ListEnd side, ByteView element) {
  KOINE_TRY(check_size(element));
  return in_our_words(lists_.insert(key_, anchor, side, element));
}

Outcome ListAccess::await_turn(ListEnd end) {
  if (call_.may_stall()) KOINE_TRY(lists_.prefetch(key_, end));
  return {};
}

Outcome ListAccess::prepare_to_take(ListEnd end) {
  KOINE_TRY(lists_.pop(key_, end, 0, {}));
  return {};
}

Parsed<bool> ListAccess::pop(ListEnd end) {
  resp::Reply& reply = call_.reply();
  if (reply.is_too_large()) return reply_too_large();
  const Answer<std::uint64_t> count =
      lists_.pop(key_, end, 1, [&reply](ByteView element) { reply.bulk(element); });
  if (!count) return Refusal(count.error());
  return *count > 0;
}

Outcome ListAccess::trim(ListEnd end, std::uint64_t count) {
  KOINE_TRY(lists_.trim(key_, end, count));
  return {};
}

Outcome ListAccess::remove(std::span<const ElementId> elements, bool are_taken) {
  KOINE_TRY(lists_.remove(key_, elements, are_taken));
  return {};
}

// A client's arguments are held to this when they are read, but a script's are not.
Outcome ListAccess::check_size(ByteView element) {
  if (element.size() <= call_.session().gate.limits().message_size) return {};
  return Refusal("ERR the element is larger than limits.message_size");
}

}  // namespace koine::redis
