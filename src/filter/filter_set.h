#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "filter/filter.h"

namespace koine {

/// Tests a message against many filters at once. Those that require a header to equal a constant
/// are found by that header's value, so their number costs nothing.
class FilterSet {
 public:
  using Places = std::span<const std::uint32_t>;
  /// Tells a message from every other that the set is given.
  using MessageKey = std::pair<std::uint64_t, std::uint64_t>;

  static constexpr std::uint64_t effort_per_slice = 250'000;

  explicit FilterSet(std::vector<Filter> filters);
  FilterSet(FilterSet&&) noexcept;
  FilterSet& operator=(FilterSet&&) noexcept;
  ~FilterSet();

  /// The places of the filters that match, in no order. Valid until the next call.
  [[nodiscard]] Places matching(const Codecs& codecs, const RawMessage& message);
  /// The same, but it starts no filter once it has spent `effort_per_slice`, and then gives
  /// nothing. A later call goes on from there, unless several other such messages have come
  /// between.
  [[nodiscard]] std::optional<Places> matching_in_slices(const Codecs& codecs,
                                                         const RawMessage& message, MessageKey key);
  /// About how many operators have been evaluated so far, for callers that bound their work.
  [[nodiscard]] std::uint64_t effort() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace koine
