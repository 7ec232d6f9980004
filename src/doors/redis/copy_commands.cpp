#include <array>

#include "doors/redis/admission.h"
#include "doors/redis/expiry.h"
#include "doors/redis/profile.h"

namespace koine::redis {
namespace {

/// A list may be far larger than memory, and a copy is made in one step.
constexpr std::size_t copied_list_size_max = 32 * mebibyte;
/// What storing an element costs besides its bytes and the name of its list.
constexpr std::size_t copied_element_overhead = 48;

/// Selects another space for as long as it lives.
class SpaceVisit {
 public:
  SpaceVisit(Session& session, std::uint32_t space)
      : session_(session), home_(std::exchange(session.space, space)) {}
  SpaceVisit(const SpaceVisit&) = delete;
  SpaceVisit& operator=(const SpaceVisit&) = delete;
  ~SpaceVisit() { session_.space = home_; }

 private:
  Session& session_;
  const std::uint32_t home_;
};

Outcome copy_value(Call& call, const keys::Value& value, ByteView to) {
  KOINE_TRY(admit_result(call, value.footprint()));
  KOINE_TRY(call.make_way(to));
  Outcome outcome;
  value.describe(mebibyte, [&](keys::Effect effect) {
    if (outcome) outcome = call.change(to, std::move(effect));
  });
  call.signal(to);
  return outcome;
}

Outcome copy_list(Call& call, ListKey from, ByteView to) {
  std::vector<std::string> elements;
  std::size_t size = 0;
  KOINE_TRY(call.lists().visit(from, ListEnd::Left, 0, [&](ElementId, ByteView element) {
    size += elements.emplace_back(element).size() + to.size() + copied_element_overhead;
    return size <= copied_list_size_max;
  }));
  if (size > copied_list_size_max) return Refusal("ERR the list is too large to copy");
  KOINE_TRY(admit_result(call, size));
  KOINE_TRY(call.make_way(to));
  for (const std::string& element : elements) {
    if (const auto pushed = call.lists().push(call.list_key(to), ListEnd::Right, element);
        !pushed) {
      std::ignore = call.lists().clear(call.list_key(to));
      return pushed.error();
    }
  }
  return {};
}

/// Copies or moves the key that word 1 names, and answers whether it did.
Outcome transfer_key(Call& call, keys::Key to, bool replaces, bool moves) {
  const keys::Key from = call.key(call[1]);
  if (from.space == to.space && from.name == to.name) {
    return Refusal("ERR source and destination objects are the same");
  }
  if (moves) KOINE_TRY(call.keys().check_change(from.name));
  const auto entry = call.keys().find(from, Right::Read);
  KOINE_TRY(entry);
  const ListKey list = call.list_key(from.name);
  const SpaceVisit visit(call.session(), to.space);
  const auto target = call.find_any(to.name);
  KOINE_TRY(target);
  const bool applies =
      (*entry != nullptr || call.lists().exists(list)) && (replaces || !target->exists());
  call.reply().integer(applies);
  if (!applies) return {};
  if (*entry == nullptr && moves) {
    KOINE_TRY(call.lists().rename(list, call.list_key(to.name)));
    return {};
  }
  const auto expiry = *entry != nullptr ? (*entry)->expiry : call.lists().expiry(list);
  KOINE_TRY(*entry != nullptr ? copy_value(call, (*entry)->value, to.name)
                              : copy_list(call, list, to.name));
  if (expiry) KOINE_TRY(set_expiry(call, to.name, expiry));
  if (moves) KOINE_TRY(call.keys().change(from, keys::Erased{}));
  return {};
}

Outcome copy_key(Call& call) {
  keys::Key to = call.key(call[2]);
  bool replaces = false;
  for (std::size_t index = 3; index < call.size(); ++index) {
    if (is_word(call[index], "db") && index + 1 < call.size()) {
      const auto space = space_argument(call[++index]);
      KOINE_TRY(space);
      to.space = *space;
    } else if (!take_flag(call[index], {{"replace", replaces}})) {
      return syntax_error();
    }
  }
  return transfer_key(call, to, replaces, false);
}

Outcome move_key(Call& call) {
  const auto space = space_argument(call[2]);
  KOINE_TRY(space);
  return transfer_key(call, {*space, call[1]}, false, true);
}

}  // namespace

Family copy_commands() {
  static constexpr std::array commands{
      Command{"copy", -3, flag::fills, two_keys, copy_key},
      Command{"move", 3, flag::fills, one_key, move_key},
  };
  return commands;
}

}  // namespace koine::redis
