#pragma once

#include <cstdint>
#include <vector>

#include "access/host_handle.h"

namespace koine {

/// The leases that one channel or subscription holds, each under the number that its client knows
/// it by. What is left when the ledger is destroyed goes back to its queue.
class Ledger {
 public:
  struct Item {
    std::uint64_t number = 0;
    LeaseToken lease;
    /// The client asked for this one message, so no prefetch counts it.
    bool pulled = false;
    std::size_t body_size = 0;
  };

  explicit Ledger(HostHandle& handle) : handle_(handle) {}
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() { settle_all(Settlement::Fail); }

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The sum of the body sizes that were given to `add`.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// How many are held that were not pulled.
  [[nodiscard]] std::size_t prefetched_count() const { return size_ - pulled_count_; }
  [[nodiscard]] bool contains(std::uint64_t number) const;

  /// Requires: `number` is higher than any added before.
  void add(std::uint64_t number, const LeaseToken& lease, bool pulled = false,
           std::size_t body_size = 0) {
    items_.push_back({number, lease, pulled, body_size});
    bytes_ += body_size;
    ++size_;
    if (pulled) ++pulled_count_;
  }

  /// Settles `number` and, if `cumulative`, all below it. False, with nothing settled, if `number`
  /// is not held.
  bool settle(std::uint64_t number, bool cumulative, Settlement settlement);
  void settle_all(Settlement settlement);

  /// Like `settle`, but moves the items to `taken` instead, for a transaction to settle later.
  bool take(std::uint64_t number, bool cumulative, std::vector<Item>& taken);
  void take_all(std::vector<Item>& taken);
  /// Puts back what a transaction took.
  void restore(const std::vector<Item>& taken);

 private:
  /// `items_.size()` if it is not held.
  [[nodiscard]] std::size_t index_of(std::uint64_t number) const;
  template <typename Visit>
  void remove(std::size_t first, std::size_t end, Visit visit);

  HostHandle& handle_;
  /// In rising order. Those before `front_`, and those whose lane is 0, have been removed.
  std::vector<Item> items_;
  std::size_t front_ = 0;
  std::size_t size_ = 0;
  std::size_t pulled_count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace koine
