#pragma once

#include "access/list_handle.h"
#include "doors/redis/call.h"

namespace koine::redis {

/// One list of the connection's database, as a command sees it.
class ListAccess {
 public:
  ListAccess(Call& call, ByteView name)
      : call_(call), lists_(call.lists()), key_(call.list_key(name)) {}

  /// Refuses a key of another type. Only `length` does so by itself.
  Outcome check_type() { return call_.expect_list(key_.name); }
  [[nodiscard]] bool exists() { return lists_.exists(key_); }
  Parsed<std::uint64_t> length();
  /// A list may be as large as the disk, so it fails once it has taken a script's time.
  Outcome visit(ListEnd from, std::uint64_t skip, const ListHandle::Visit& visit);

  /// These two give the new length.
  /// See `ListHandle::push`.
  Parsed<std::uint64_t> push(ListEnd end, ByteView element, bool is_new = false);
  Parsed<std::uint64_t> insert(ElementId anchor, ListEnd side, ByteView element);

  /// Before taking from that end. Stalls, if the command may, while those who are blocked on the
  /// list have not been served or the element is being read.
  Outcome await_turn(ListEnd end);
  /// Does all that a pop does but take: decides which end is the oldest, and drops what has
  /// expired.
  Outcome prepare_to_take(ListEnd end);
  /// Writes the element as a reply. False if there was none.
  Parsed<bool> pop(ListEnd end);
  Outcome trim(ListEnd end, std::uint64_t count);
  Outcome remove(std::span<const ElementId> elements, bool are_taken = false);

 private:
  Outcome check_size(ByteView element);

  Call& call_;
  ListHandle& lists_;
  const ListKey key_;
};

}  // namespace koine::redis
