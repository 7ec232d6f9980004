#pragma once

#include "doors/redis/call.h"
#include "doors/redis/glob.h"

namespace koine::redis {

/// One step of SCAN, HSCAN, SSCAN or ZSCAN.
class Scan {
 public:
  /// The cursor is word `first`, and the options follow it.
  [[nodiscard]] static Parsed<Scan> read(Call& call, std::size_t first);

  [[nodiscard]] std::uint64_t cursor() const { return cursor_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  /// A small collection is given whole, whatever was asked for.
  [[nodiscard]] std::size_t count_for(std::size_t size) const {
    return size <= whole_size_max ? 4 * whole_size_max : count_;
  }
  [[nodiscard]] bool wants_type(std::string_view name) const {
    return !type_ || is_word(*type_, name);
  }

  /// Each leaves out a name that does not match. The views must last until `finish`.
  void add(ByteView name);
  void add(ByteView name, std::string value);
  Outcome finish(resp::Reply& reply, std::uint64_t next_cursor) const;

 private:
  static constexpr std::size_t whole_size_max = 128;

  explicit Scan(Millis time_max) : globber_(time_max) {}

  std::uint64_t cursor_ = 0;
  std::size_t count_ = 10;
  ByteView pattern_ = "*";
  std::optional<ByteView> type_;
  Globber globber_;
  std::vector<ByteView> names_;
  std::vector<std::string> values_;
};

/// HSCAN and its like. `add(Scan&, member)` is called for each member of the step.
template <typename Collection, typename Add>
Outcome scan_collection(Call& call, Add add) {
  auto scan = Scan::read(call, 2);
  KOINE_TRY(scan);
  const auto found = call.find<Collection>(call[1]);
  KOINE_TRY(found);
  if (*found == nullptr) return scan->finish(call.reply(), 0);
  return scan->finish(call.reply(),
                      (*found)->scan(scan->cursor(), scan->count_for((*found)->size()),
                                     [&](const auto& member) { add(*scan, member); }));
}

}  // namespace koine::redis
