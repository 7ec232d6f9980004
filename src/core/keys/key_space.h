#pragma once

#include <absl/container/btree_map.h>

#include <map>
#include <optional>

#include "core/keys/value.h"

namespace koine::keys {

struct Entry {
  Value value;
  std::optional<WallTime> expiry;

  [[nodiscard]] bool has_expired(WallTime now) const { return expiry && *expiry < now; }
};

/// Numbered spaces of named values, all in memory. Only changes alter it, and it has no clock: a
/// key that has expired stays until a change erases it.
class KeySpace {
 public:
  using Space = Dictionary<Entry>;

  /// Every change repeats its key's name.
  static constexpr std::size_t name_size_max = 4 * kibibyte;

  /// Notices the changes to one key, whether or not it exists. It must not outlive the key space.
  class Watch {
   public:
    Watch(KeySpace& keys, Key key);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    [[nodiscard]] Key key() const { return {place_->first.first, place_->first.second}; }
    [[nodiscard]] bool has_changed() const { return place_->second.changes != changes_seen_; }

   private:
    friend class KeySpace;
    struct Tally {
      std::size_t watches = 0;
      std::uint64_t changes = 0;
    };
    using Tallies = std::map<std::pair<std::uint32_t, std::string>, Tally>;

    Tallies& tallies_;
    const Tallies::iterator place_;
    const std::uint64_t changes_seen_;
  };

  struct Expiring {
    WallTime when;
    /// Its name lasts until the key is erased.
    Key key;
  };

  /// False, with nothing changed, if the change contradicts what is there.
  [[nodiscard]] bool apply(const Change& change);

  /// Null if there is none. It lasts until the key is erased or renamed.
  [[nodiscard]] const Entry* find(Key key) const;
  /// Those that have a key, by number.
  [[nodiscard]] const std::map<std::uint32_t, Space>& spaces() const { return spaces_; }
  [[nodiscard]] std::optional<Expiring> next_to_expire() const;
  [[nodiscard]] std::size_t expiring_count(std::uint32_t space) const;
  /// An estimate of its memory.
  [[nodiscard]] std::size_t footprint() const { return footprint_; }

  /// Shows changes that make a copy from nothing.
  void describe(const std::function<void(const Change&)>& visit) const;

 private:
  /// The time, the space and the serial of the key.
  using Deadline = std::tuple<WallTime, std::uint32_t, std::uint64_t>;

  /// A key is replaced by erasing and adding it. It keeps its place, or a scan could miss it.
  struct Vacancy {
    std::uint32_t space = 0;
    std::size_t name_hash = 0;
    std::uint64_t serial = 0;
  };

  [[nodiscard]] Space::Item* find_item(Key key);
  bool alter(Key key, Space::Item* item, const Effect& effect);
  bool rename(Key key, Space::Item& item, ByteView to);
  Space::Item& add(Key key, Value value);
  void erase(std::uint32_t space, Space::Item& item);
  void clear(std::uint32_t space);
  void set_expiry(std::uint32_t space, Space::Item& item, std::optional<WallTime> when);
  void touch(Key key);

  std::map<std::uint32_t, Space> spaces_;
  absl::btree_map<Deadline, const Space::Item*> deadlines_;
  std::map<std::uint32_t, std::size_t> expiring_counts_;
  Watch::Tallies tallies_;
  std::optional<Vacancy> vacancy_;
  std::size_t footprint_ = 0;
};

}  // namespace koine::keys
