#include <array>

#include "access/key_handle.h"
#include "access/list_handle.h"
#include "simulation/operation.h"
#include "simulation/violation.h"

namespace koine::test {
namespace {

/// Not 0, so that no list has a name that the other operations could reach.
constexpr std::uint32_t keyed_space = 1;

/// Several changes to keys and lists that are stored whole or not at all, as a script's are.
class KeyedStep {
 public:
  explicit KeyedStep(World& world)
      : world_(world),
        random_(world.random),
        client_(world.any_client()),
        keys_(client_.handle()),
        lists_(client_.handle(), Format::Amqp09),
        now_(client_.handle().wall_time()),
        after_(world.model.contents().keyed.at(now_)) {}

  /// False if the host cannot take that much now.
  bool admit(std::size_t size) { return static_cast<bool>(lists_.admit(size)); }

  void finish() {
    History& history = world_.model.history();
    if (after_ != world_.model.contents().keyed.at(now_)) {
      history.apply(true, [after = after_](Contents& it) { it.keyed = after; });
    }
    lists_.hold();
    client_.answer(history.version());
  }

  void add_to_key(const Letter& letter) {
    const std::string name = checked_key();
    const auto type = static_cast<Keyed::Type>(random_.below(5));
    Keyed::Key& key = after_.keys.try_emplace(name, Keyed::Key{type}).first->second;
    const std::string member = std::to_string(random_.below(24));
    const std::string value = letter.body().substr(0, 60);
    const std::uint64_t score = random_.below(10);
    switch (key.type) {
      case Keyed::Type::String: change(name, keys::StringSet{key.members[""] = value}); break;
      case Keyed::Type::Hash:
        change(name, keys::FieldsSet{{{member, key.members[member] = value}}});
        break;
      case Keyed::Type::Set:
        key.members[member] = "";
        change(name, keys::MembersAdded{{member}});
        break;
      case Keyed::Type::Sorted:
        key.members[member] = std::to_string(score);
        change(name, keys::ScoresSet{{{member, static_cast<double>(score)}}});
        break;
      case Keyed::Type::Stream:
        key.members[stream_member(letter.id)] = value;
        change(name, keys::EntryAdded{{letter.id}, {{member, value}}});
        break;
    }
  }

  void take_from_key() {
    const auto found = after_.keys.find(checked_key());
    if (found == after_.keys.end()) return;
    const std::string& name = found->first;
    Keyed::Key& key = found->second;
    if (key.type == Keyed::Type::String || key.members.empty() || random_.one_in(10)) {
      change(name, keys::Erased{});
      after_.keys.erase(found);
      return;
    }
    const auto lowest = std::ranges::min_element(key.members, {}, [&](const auto& it) {
      return key.type == Keyed::Type::Sorted ? it.second : "";
    });
    if (key.type == Keyed::Type::Stream) {
      change(name, keys::StreamTrimmed{1});
    } else if (key.type == Keyed::Type::Sorted) {
      change(name, keys::RanksRemoved{0, 1});
    } else {
      change(name, keys::MembersRemoved{{lowest->first}});
    }
    key.members.erase(lowest);
    if (key.members.empty() && key.type != Keyed::Type::Stream) after_.keys.erase(found);
  }

  void rename_key() {
    const std::string from = checked_key();
    const std::string to = checked_key();
    if (!after_.keys.contains(from) || after_.keys.contains(to)) return;
    change(from, keys::Renamed{to});
    after_.keys[to] = after_.keys.extract(from).mapped();
  }

  void expire_key() {
    const auto found = after_.keys.find(checked_key());
    if (found == after_.keys.end()) return;
    change(found->first, keys::ExpirySet{found->second.expiry = any_expiry()});
  }

  void add_to_list(const Letter& letter) {
    const std::string name = checked_list();
    const ListKey key{keyed_space, name};
    const bool is_left = random_.one_in(2);
    const ListEnd end = is_left ? ListEnd::Left : ListEnd::Right;
    Keyed::List& list = after_.lists[name];
    auto place = is_left ? list.elements.begin() : list.elements.end();
    if (!list.elements.empty() && random_.one_in(4)) {
      place =
          list.elements.begin() + static_cast<std::ptrdiff_t>(random_.below(list.elements.size()));
      const Id lane = world_.broker.host().lists().find(key)->work_group()->id;
      require(bool(lists_.insert(key, {lane, *place}, end, letter.body())), "an insert failed");
      if (!is_left) ++place;
    } else {
      require(bool(lists_.push(key, end, letter.body())), "a push failed");
      list.id = world_.broker.host().lists().find(key)->id;
    }
    world_.model.list_letters[{list.id, list.next_offset}] = letter;
    list.elements.insert(place, list.next_offset++);
  }

  void take_from_list() {
    const auto found = after_.lists.find(checked_list());
    if (found == after_.lists.end()) return;
    const ListKey key{keyed_space, found->first};
    Keyed::List& list = found->second;
    const bool is_left = random_.one_in(2);
    std::vector<std::string> elements;
    const auto popped =
        lists_.pop(key, is_left ? ListEnd::Left : ListEnd::Right, random_.between(1, 3),
                   [&elements](ByteView element) { elements.emplace_back(element); });
    if (world_.broker.has_died()) return;
    require(popped ? *popped > 0 : popped.error() == Error::Busy, "a pop failed");
    for (const std::string& element : elements) {
      require(!list.elements.empty(), "list {} had too many elements", key.name);
      const Offset offset = is_left ? list.elements.front() : list.elements.back();
      require(element == world_.model.list_letters.at({list.id, offset}).body(),
              "list {} gave a wrong element", key.name);
      is_left ? list.elements.pop_front() : list.elements.pop_back();
      ++world_.tally["pops from private lists"];
    }
    if (list.elements.empty()) after_.lists.erase(found);
  }

  void rename_list() {
    const std::string from = checked_list();
    const std::string to = checked_list();
    const bool is_possible = after_.lists.contains(from) && !after_.lists.contains(to);
    require(bool(lists_.rename({keyed_space, from}, {keyed_space, to})) == is_possible,
            "list {} was renamed wrongly", from);
    if (is_possible) after_.lists[to] = after_.lists.extract(from).mapped();
  }

  void expire_list() {
    const auto found = after_.lists.find(checked_list());
    if (found == after_.lists.end()) return;
    found->second.expiry = any_expiry();
    require(*lists_.set_expiry({keyed_space, found->first}, found->second.expiry),
            "list {} took no expiry", found->first);
  }

  void clear() {
    keys_.clear(keyed_space);
    lists_.clear_all(keyed_space);
    after_ = {};
  }

 private:
  /// The name of a key that the host and the model agree on.
  std::string checked_key() {
    std::string name = fmt::format("k{}", random_.below(6));
    const keys::Entry* entry = *keys_.find({keyed_space, name}, Right::Read);
    const auto expected = after_.keys.find(name);
    require(expected == after_.keys.end()
                ? entry == nullptr
                : entry != nullptr && Keyed::Key::of(*entry) == expected->second,
            "key {} is wrong", name);
    return name;
  }

  std::string checked_list() {
    std::string name = fmt::format("l{}", random_.below(3));
    const auto expected = after_.lists.find(name);
    const std::size_t length =
        expected == after_.lists.end() ? 0 : expected->second.elements.size();
    require(*lists_.length({keyed_space, name}) == length, "list {} has a wrong length", name);
    return name;
  }

  std::optional<WallTime> any_expiry() {
    if (random_.one_in(3)) return std::nullopt;
    return now_ + Millis(random_.between(1, 3000));
  }

  void change(const std::string& name, keys::Effect effect) {
    require(bool(keys_.change({keyed_space, name}, std::move(effect))), "{} was not changed", name);
  }

  World& world_;
  Random& random_;
  Client& client_;
  KeyHandle keys_;
  ListHandle lists_;
  const WallTime now_;
  Keyed after_;
};

void change_keys_and_lists(World& world) {
  constexpr std::size_t overhead = 256;
  constexpr std::array others{&KeyedStep::take_from_key,  &KeyedStep::take_from_key,
                              &KeyedStep::take_from_list, &KeyedStep::take_from_list,
                              &KeyedStep::rename_key,     &KeyedStep::expire_key,
                              &KeyedStep::rename_list,    &KeyedStep::expire_list};
  std::vector<Letter> letters(world.random.between(1, 5));
  std::size_t size = 0;
  for (Letter& letter : letters) size += (letter = world.new_letter()).body_size + overhead;
  KeyedStep step(world);
  if (!step.admit(size)) return;
  for (const Letter& letter : letters) {
    world.random.one_in(2) ? step.add_to_key(letter) : step.add_to_list(letter);
    if (world.random.one_in(2)) (step.*world.random.pick(others))();
    if (world.broker.has_died()) {
      world.replace_dead_broker();
      return;
    }
  }
  step.finish();
}

constexpr Operation of_keys[] = {
    {"change keys and lists", 25, change_keys_and_lists},
    {"clear keys and lists", 1, clear_keys_and_lists},
};

}  // namespace

std::span<const Operation> keyed_operations() { return of_keys; }

void clear_keys_and_lists(World& world) {
  KeyedStep step(world);
  step.clear();
  step.finish();
}

}  // namespace koine::test
