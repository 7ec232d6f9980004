#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/history.h"
#include "core/names.h"

namespace koine {

/// A search of the history, in slices, for all that has happened to the messages that have one
/// name or place, and to what the broker has made of them.
class Story {
 public:
  static constexpr std::size_t event_count_max = 1000;

  /// A partition's id, and an offset in it.
  using Key = std::pair<Id, Offset>;

  struct Actor {
    std::string door;
    std::string address;
    std::string user;
    std::string name;
    std::string consumer;
  };

  struct Event {
    WallTime time;
    Happening happening{};
    std::uint64_t value = 0;
    /// Of a delayed message: the queue or exchange that it is bound for.
    std::string queue;
    /// Nothing if it concerns all groups.
    std::optional<std::string> group;
    std::optional<Place> place;
    /// The message's. May be empty.
    std::string id;
    std::optional<Actor> actor;
  };

  explicit Story(std::string name) : name_(std::move(name)) {}
  explicit Story(Key key) : first_(key), followed_{{key, ""}} {}

  /// Reads about a millisecond's worth. True once it has come to the newest event.
  bool go_on(const History& history, const Codecs& codecs);

  /// Oldest first.
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  [[nodiscard]] bool is_cut() const { return is_cut_; }

 private:
  /// What the labels of one chunk say.
  struct Labels {
    struct Spot {
      Id partition = 0;
      std::uint32_t slot = 0;
      ByteView texts;
    };
    std::vector<Spot> spots;
    std::vector<ByteView> actors;
  };

  /// Gives the effort that it took.
  std::size_t read(const History::Chunk& chunk, const Codecs& codecs);
  /// Starts to follow the event's message, if it is one that is sought. `names` may be null.
  void consider(const History::Event& event, Key key, const Names* names);
  void add(WallTime time, const History::Event& event, const Labels& labels, Offset offset,
           const std::string& id);

  std::string name_;
  /// Of a search by place: the earliest that the message is known to have had.
  std::optional<Key> first_;
  /// Where the message at `first_` came from. The search then starts again from there.
  std::optional<Key> earlier_;
  std::size_t restart_count_ = 0;

  /// With the id of each.
  std::map<Key, std::string> followed_;
  std::optional<Key> last_departure_;
  std::uint64_t next_chunk_ = 0;
  std::vector<Event> events_;
  bool is_cut_ = false;
};

}  // namespace koine
