#pragma once

#include "base/digest.h"
#include "doors/pulsar/topic.h"

namespace koine::pulsar {

/// One producer's place on a topic, and its way to the queue, on either listener.
class Producer {
 public:
  struct Wish {
    /// Empty to be given one.
    std::string_view name;
    /// A name that the broker gave earlier takes the place of its last holder.
    bool is_name_chosen = true;
    AccessMode mode = AccessMode::Shared;
    /// The one it was given when it last had the topic to itself.
    std::optional<std::uint64_t> epoch;
  };

  enum class State : std::uint8_t { Ready, Waiting, Ended };

  /// Requires: `client` outlives this.
  Producer(Client& client, Topic topic) : client_(client), topic_(std::move(topic)) {}
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  ~Producer() { leave(); }

  /// Call it once. Whenever another connection changes `state()` or may let this one stop waiting,
  /// the client's link is woken.
  Handled<> enter(const Wish& wish);
  /// Makes a producer that waits ready, if its turn has come.
  void try_turn();
  /// It is then `Ended`.
  void leave();

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::optional<std::uint64_t> epoch() const { return epoch_; }
  [[nodiscard]] const Topic& topic() const { return topic_; }

  /// Stores all the messages or none, and gives the id of the first. It changes `metadata`. With a
  /// `key`, a repeat within minutes is not stored again.
  Handled<MessageId> publish(Metadata& metadata, ByteView payload,
                             std::optional<Md5Digest> key = std::nullopt);
  /// The id that `publish` gave for that key.
  [[nodiscard]] std::optional<MessageId> recall(const Md5Digest& key);

 private:
  Handled<> make_way(const Wish& wish);
  Handled<> take_epoch(LogHandle& log, std::optional<std::uint64_t> known);
  [[nodiscard]] std::string epoch_note() const;

  Client& client_;
  const Topic topic_;
  std::shared_ptr<Room> room_;
  std::string name_;
  State state_ = State::Ended;
  /// Set while it has the topic to itself.
  std::optional<std::uint64_t> epoch_;
};

}  // namespace koine::pulsar
