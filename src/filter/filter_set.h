#pragma once

#include <span>
#include <vector>

#include "filter/filter.h"

namespace koine {

/// Tests a message against many filters at once. Those that require a header to equal a constant
/// are found by that header's value, so their number costs nothing.
class FilterSet {
 public:
  explicit FilterSet(std::vector<Filter> filters);
  FilterSet(FilterSet&&) noexcept;
  FilterSet& operator=(FilterSet&&) noexcept;
  ~FilterSet();

  /// The places of the filters that match, in no order. Valid until the next call.
  [[nodiscard]] std::span<const std::uint32_t> matching(const Codecs& codecs,
                                                        const RawMessage& message);
  /// About how many operators have been evaluated so far, for callers that bound their work.
  [[nodiscard]] std::uint64_t effort() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace koine
