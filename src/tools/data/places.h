#pragma once

#include <map>

#include "core/lane.h"
#include "core/records.h"

// A message's place is its rank among the fresh ones of a lane that is not in the order of offsets.
namespace koine::data {

class PlaceFinder {
 public:
  /// Nothing unless the lane has an order of its own and the message is fresh.
  /// Requires: the lanes do not change between calls.
  [[nodiscard]] std::optional<std::uint64_t> place_of(const Lane& lane, Offset offset);

 private:
  const Lane* lane_ = nullptr;
  /// Of the first offset of each of its runs.
  std::map<Offset, std::uint64_t> places_;
};

/// Gathers the places of the messages that are being added to one lane.
class Placer {
 public:
  /// Requires: the message is fresh.
  void add(Offset offset, std::uint64_t place);
  /// Puts them behind the lane's other fresh messages, by their places.
  [[nodiscard]] record::ArrangementRestored arrange(const Lane& lane);

 private:
  struct Placed {
    std::uint64_t place = 0;
    Run run;
  };

  std::vector<Placed> placed_;
};

}  // namespace koine::data
