#include "core/keys/value.h"

#include <cmath>

#include "base/overloaded.h"

namespace koine::keys {
namespace {

/// What a member, an entry or a field costs besides its bytes: nodes, slots and the allocator's.
constexpr std::size_t member_overhead = 128;

std::size_t footprint_of(const Hash::Item& item) {
  return member_overhead + item.name.size() + item.value.size();
}
std::size_t footprint_of(const Set::Item& item) { return member_overhead + item.name.size(); }

std::size_t footprint_of(const Stream::Fields& fields) {
  std::size_t size = member_overhead;
  for (const auto& [name, value] : fields) {
    size += sizeof(Stream::Fields::value_type) + name.size() + value.size();
  }
  return size;
}

/// Gathers members into effects of a bounded size.
template <typename Whole, typename Part>
class Pieces {
 public:
  Pieces(std::size_t piece_size, const std::function<void(Effect)>& visit)
      : piece_size_(piece_size), visit_(visit) {}

  void add(Part part, std::size_t size) {
    parts_.push_back(part);
    size_ += size + sizeof part;
    if (size_ >= piece_size_) finish();
  }

  void finish() {
    if (!parts_.empty()) visit_(Whole{std::exchange(parts_, {})});
    size_ = 0;
  }

 private:
  const std::size_t piece_size_;
  const std::function<void(Effect)>& visit_;
  std::vector<Part> parts_;
  std::size_t size_ = 0;
};

}  // namespace

template <typename T>
T* Value::become() {
  return is_void() ? &data_.emplace<T>() : std::get_if<T>(&data_);
}

bool Value::apply(const Effect& effect) {
  return std::visit(
      [this]<typename T>(const T& held) {
        if constexpr (std::same_as<T, Erased> || std::same_as<T, Renamed> ||
                      std::same_as<T, ExpirySet> || std::same_as<T, SpaceCleared>) {
          return false;
        } else {
          return this->take(held);
        }
      },
      effect);
}

template <typename T>
void Value::remove_from(Dictionary<T>& dictionary, const MembersRemoved& effect) {
  for (const ByteView member : effect.members) {
    if (const auto* item = dictionary.find(member)) {
      footprint_ -= footprint_of(*item);
      dictionary.erase(*item);
    }
  }
  if (dictionary.size() == 0) data_ = std::monostate();
}

bool Value::take(const MembersRemoved& effect) {
  if (auto* hash = std::get_if<Hash>(&data_)) {
    remove_from(*hash, effect);
  } else if (auto* set = std::get_if<Set>(&data_)) {
    remove_from(*set, effect);
  } else if (auto* sorted = std::get_if<SortedSet>(&data_)) {
    for (const ByteView member : effect.members) {
      if (sorted->erase(member)) footprint_ -= member_overhead + member.size();
    }
    if (sorted->size() == 0) data_ = std::monostate();
  } else {
    return false;
  }
  return true;
}

bool Value::take(const RanksRemoved& effect) {
  auto* sorted = std::get_if<SortedSet>(&data_);
  if (sorted == nullptr || effect.first > sorted->size() ||
      effect.count > sorted->size() - effect.first) {
    return false;
  }
  sorted->visit(effect.first, effect.count, false,
                [this](ScoredView it) { footprint_ -= member_overhead + it.member.size(); });
  sorted->erase_ranks(effect.first, effect.count);
  if (sorted->size() == 0) data_ = std::monostate();
  return true;
}

void Value::erase_entry(Stream& stream, std::map<StreamId, Stream::Fields>::iterator entry) {
  footprint_ -= footprint_of(entry->second);
  stream.entries.erase(entry);
}

bool Value::take(const EntriesRemoved& effect) {
  auto* stream = std::get_if<Stream>(&data_);
  if (stream == nullptr) return false;
  for (const StreamId id : effect.ids) {
    const auto entry = stream->entries.find(id);
    if (entry != stream->entries.end()) erase_entry(*stream, entry);
  }
  return true;
}

bool Value::take(const StreamTrimmed& effect) {
  auto* stream = std::get_if<Stream>(&data_);
  if (stream == nullptr || effect.count > stream->entries.size()) return false;
  for (std::uint64_t left = effect.count; left > 0; --left) {
    erase_entry(*stream, stream->entries.begin());
  }
  return true;
}

bool Value::take(const StringSet& effect) {
  auto* string = become<String>();
  if (string == nullptr) return false;
  // Assigning would keep the memory of a longer value.
  String(effect.value).swap(*string);
  footprint_ = string->size();
  return true;
}

bool Value::take(const StringPatched& effect) {
  if (effect.offset > string_size_max) return false;
  auto* string = become<String>();
  if (string == nullptr) return false;
  string->resize(std::max(string->size(), effect.offset + effect.bytes.size()));
  effect.bytes.copy(string->data() + effect.offset, effect.bytes.size());
  footprint_ = string->size();
  return true;
}

bool Value::take(const FieldsSet& effect) {
  auto* hash = effect.fields.empty() ? nullptr : become<Hash>();
  if (hash == nullptr) return false;
  for (const auto& [name, value] : effect.fields) {
    Hash::Item* item = hash->find(name);
    if (item != nullptr) footprint_ -= footprint_of(*item);
    if (item == nullptr) item = &hash->add(name);
    std::string(value).swap(item->value);
    footprint_ += footprint_of(*item);
  }
  return true;
}

bool Value::take(const MembersAdded& effect) {
  auto* set = effect.members.empty() ? nullptr : become<Set>();
  if (set == nullptr) return false;
  for (const ByteView member : effect.members) {
    if (set->find(member) == nullptr) footprint_ += footprint_of(set->add(member));
  }
  return true;
}

bool Value::take(const ScoresSet& effect) {
  if (std::ranges::any_of(effect.members, [](ScoredView it) { return std::isnan(it.score); })) {
    return false;
  }
  auto* sorted = effect.members.empty() ? nullptr : become<SortedSet>();
  if (sorted == nullptr) return false;
  for (const ScoredView scored : effect.members) {
    if (sorted->set(scored)) footprint_ += member_overhead + scored.member.size();
  }
  return true;
}

bool Value::take(const EntryAdded& effect) {
  auto* stream = effect.fields.empty() || effect.id == StreamId{} ? nullptr : become<Stream>();
  if (stream == nullptr || effect.id <= stream->last_id) return false;
  Stream::Fields& fields = stream->entries[effect.id];
  fields.reserve(effect.fields.size());
  for (const auto& [name, value] : effect.fields) fields.emplace_back(name, value);
  footprint_ += footprint_of(fields);
  stream->last_id = effect.id;
  return true;
}

bool Value::take(const StreamAdvanced& effect) {
  auto* stream = become<Stream>();
  if (stream == nullptr || effect.last_id < stream->last_id) return false;
  stream->last_id = effect.last_id;
  return true;
}

void Value::describe(std::size_t piece_size, const std::function<void(Effect)>& visit) const {
  std::visit(Overloaded{
                 [](std::monostate) {},
                 [&](const String& string) { visit(StringSet{string}); },
                 [&](const Hash& hash) {
                   Pieces<FieldsSet, FieldView> pieces(piece_size, visit);
                   hash.for_each([&](const Hash::Item& it) {
                     pieces.add({it.name, it.value}, it.name.size() + it.value.size());
                   });
                   pieces.finish();
                 },
                 [&](const Set& set) {
                   Pieces<MembersAdded, ByteView> pieces(piece_size, visit);
                   set.for_each([&](const Set::Item& it) { pieces.add(it.name, it.name.size()); });
                   pieces.finish();
                 },
                 [&](const SortedSet& sorted) {
                   Pieces<ScoresSet, ScoredView> pieces(piece_size, visit);
                   sorted.visit(0, sorted.size(), false,
                                [&](ScoredView it) { pieces.add(it, it.member.size()); });
                   pieces.finish();
                 },
                 [&](const Stream& stream) {
                   for (const auto& [id, fields] : stream.entries) {
                     EntryAdded added{id};
                     added.fields.reserve(fields.size());
                     for (const auto& [name, value] : fields) added.fields.push_back({name, value});
                     visit(std::move(added));
                   }
                   visit(StreamAdvanced{stream.last_id});
                 },
             },
             data_);
}

}  // namespace koine::keys
