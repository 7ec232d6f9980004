#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/keys/change.h"

namespace koine::keys {

/// Members in the order of their scores, and then of their bytes. A member's rank is the number
/// before it. Finding a member, a score or a rank takes logarithmic time.
class SortedSet {
 public:
  /// The view lasts until the member is removed.
  using Visit = std::function<void(ScoredView)>;

  SortedSet();
  SortedSet(SortedSet&& other) noexcept;
  SortedSet& operator=(SortedSet&& other) noexcept;
  SortedSet(const SortedSet&) = delete;
  SortedSet& operator=(const SortedSet&) = delete;
  ~SortedSet();

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::optional<double> score_of(ByteView member) const;
  [[nodiscard]] std::optional<std::size_t> rank_of(ByteView member) const;
  /// The number of members for which `is_before` holds. If they do not all come first, it is some
  /// rank or other.
  [[nodiscard]] std::size_t count_before(const std::function<bool(ScoredView)>& is_before) const;

  /// Shows the members of these ranks. Requires: they exist.
  void visit(std::size_t first, std::size_t count, bool highest_first, const Visit& visit) const;
  /// As `Dictionary::scan`.
  std::uint64_t scan(std::uint64_t cursor, std::size_t count, const Visit& visit) const;

  /// True if the member is new.
  bool set(ScoredView scored);
  /// False if it was missing.
  bool erase(ByteView member);
  /// Requires: they exist.
  void erase_ranks(std::size_t first, std::size_t count);

 private:
  struct Members;
  std::unique_ptr<Members> members_;
};

}  // namespace koine::keys
