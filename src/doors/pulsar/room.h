#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "core/types.h"

namespace koine::pulsar {

class Consumer;
class Producer;

/// Who is connected to one topic, or to one partition of a partitioned one. It lasts while any is.
struct Room {
  static constexpr std::size_t members_max = 10'000;

  /// Each list has the earliest first.
  std::vector<Producer*> producers;
  /// By subscription.
  std::map<std::string, std::vector<Consumer*>, std::less<>> consumers;
  std::uint64_t delivered_count = 0;
};

class Rooms {
 public:
  /// The host, the queue's id and the partition.
  using Key = std::tuple<std::string, Id, std::uint32_t>;

  /// Requires: this outlives the room.
  [[nodiscard]] std::shared_ptr<Room> enter(const Key& key) {
    std::weak_ptr<Room>& known = rooms_[key];
    if (std::shared_ptr<Room> room = known.lock()) return room;
    std::shared_ptr<Room> room(new Room, [this, key](Room* empty) {
      rooms_.erase(key);
      delete empty;
    });
    known = room;
    return room;
  }

 private:
  std::map<Key, std::weak_ptr<Room>> rooms_;
};

}  // namespace koine::pulsar
