#pragma once

#include <map>

#include "access/name_pattern.h"
#include "admin/calls/json.h"
#include "admin/rabbitmq/sweeps.h"

namespace koine::admin::rabbitmq {

inline constexpr std::size_t answer_size_max = 256 * mebibyte;

/// A list, filtered, sorted, paged and cut to its columns as the request's parameters say.
class Listing {
 public:
  /// The request's own, whose parameters have been read.
  static Handled<Listing*> of(Call& call);

  /// For items that have no name. Comes before any is added.
  void sort_by(std::string_view fields);

  /// Counts an item, and says whether its name passes the filter. If so, `add` it.
  [[nodiscard]] bool admits(std::string_view name);
  void add(const Json& item);
  /// Waits until the answer is put together.
  Outcome finish(const Call& call);

  Tour tour;

 private:
  struct Order {
    bool is_reversed = false;
    bool operator()(const Json& one, const Json& other) const {
      return is_reversed ? other < one : one < other;
    }
  };

  Handled<> read_parameters(const Call& call);

  bool has_parameters_ = false;
  std::string name_part_;
  std::optional<NamePattern> name_pattern_;
  std::vector<Json::json_pointer> columns_;
  std::vector<Json::json_pointer> sort_;
  /// 0 for a plain list.
  std::uint64_t page_ = 0;
  std::uint64_t page_size_ = 0;

  std::uint64_t total_count_ = 0;
  std::uint64_t filtered_count_ = 0;
  /// None that lies beyond the page is kept.
  std::multimap<Json, std::string, Order> rows_;
  std::size_t rows_size_ = 0;
  std::uint64_t rows_passed_ = 0;
  std::string text_;
};

/// One item, cut to the request's `columns`.
[[nodiscard]] Reply item_reply(const Call& call, const Json& item);

/// Lists what `see(listing, host_name, host, queue, cursor)` adds for the queues that may be seen.
template <typename See>
Outcome list_by_queue(Call& call, See see) {
  const Handled<Listing*> found = Listing::of(call);
  KOINE_TRY(found);
  Listing& listing = **found;
  KOINE_TRY(listing.tour.visit_hosts(
      call, [&](const std::string& name, OperatorHandle& host, Cursor& cursor) {
        return sweep(call, host.state().queues(), cursor.queue, [&](const Queue& queue) {
          return host.may_see(queue) ? see(listing, name, host, queue, cursor) : Handled<>();
        });
      }));
  return listing.finish(call);
}

}  // namespace koine::admin::rabbitmq
