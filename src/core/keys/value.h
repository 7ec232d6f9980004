#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>

#include "core/keys/change.h"
#include "core/keys/dictionary.h"
#include "core/keys/sorted_set.h"

namespace koine::keys {

using String = std::string;
using Hash = Dictionary<std::string>;
using Set = Dictionary<std::monostate>;

/// Unlike the others, it stays when it is empty.
struct Stream {
  using Fields = std::vector<std::pair<std::string, std::string>>;

  std::map<StreamId, Fields> entries;
  StreamId last_id;
};

/// What one key holds.
class Value {
 public:
  /// No string is patched past this.
  static constexpr std::size_t string_size_max = gibibyte;

  /// Null if it is of another type.
  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&data_);
  }
  /// Before its first effect, and after a collection has lost its last member.
  [[nodiscard]] bool is_void() const { return as<std::monostate>() != nullptr; }
  /// An estimate of its memory.
  [[nodiscard]] std::size_t footprint() const { return footprint_; }

  /// False, with nothing changed, if the effect does not fit the value, or is not one on a value.
  [[nodiscard]] bool apply(const Effect& effect);
  /// Shows effects, each of about `piece_size` bytes or one member, that make a copy from nothing.
  void describe(std::size_t piece_size, const std::function<void(Effect)>& visit) const;

 private:
  /// Makes a void value a `T`. Null if it is of another type.
  template <typename T>
  T* become();
  template <typename T>
  void remove_from(Dictionary<T>& dictionary, const MembersRemoved& effect);
  void erase_entry(Stream& stream, std::map<StreamId, Stream::Fields>::iterator entry);

  bool take(const MembersRemoved& effect);
  bool take(const RanksRemoved& effect);
  bool take(const EntriesRemoved& effect);
  bool take(const StreamTrimmed& effect);
  bool take(const StringSet& effect);
  bool take(const StringPatched& effect);
  bool take(const FieldsSet& effect);
  bool take(const MembersAdded& effect);
  bool take(const ScoresSet& effect);
  bool take(const EntryAdded& effect);
  bool take(const StreamAdvanced& effect);

  std::variant<std::monostate, String, Hash, Set, SortedSet, Stream> data_;
  std::size_t footprint_ = 0;
};

}  // namespace koine::keys
