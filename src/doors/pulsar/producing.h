#pragma once

#include "doors/pulsar/chunks.h"

namespace koine::pulsar {

/// The producers of one connection of the binary protocol.
class Producing {
 public:
  static constexpr std::size_t producers_max = 64 * kibibyte;

  explicit Producing(Client& client) : client_(client) {}

  Handled<> serve(const OpenProducer& command);
  Handled<> serve(const CloseProducer& command);
  /// Answers its own errors. It fails only by stalling, or if the connection must close.
  Handled<> serve(const Send& command, ByteView content);
  /// Tells the client what other connections, or time, have done to its producers. Owns the link's
  /// alarm.
  void follow_changes();

 private:
  struct Entry {
    Entry(Client& client, Topic topic, std::size_t& joining_size)
        : producer(client, std::move(topic)), joiner(client, producer, joining_size) {}

    Producer producer;
    Joiner joiner;
    std::uint64_t request_id = 0;
    std::string schema_version;
    /// The state that the client was last told.
    Producer::State told = Producer::State::Ended;
  };

  void tell(std::uint64_t id, Entry& entry);
  void announce(Entry& entry);

  Client& client_;
  std::size_t joining_size_ = 0;
  std::map<std::uint64_t, std::unique_ptr<Entry>> entries_;
};

}  // namespace koine::pulsar
