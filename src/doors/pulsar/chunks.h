#pragma once

#include <map>

#include "doors/pulsar/producer.h"

namespace koine::pulsar {

/// Joins one producer's chunks into whole messages, and sends its receipts. Those leave in the
/// order of the sends, and none before its whole message is stored.
class Joiner {
 public:
  static constexpr std::size_t withheld_max = 64 * kibibyte;
  /// Beyond one message of the largest size, for all the producers of a connection.
  static constexpr std::size_t spare_size = 48 * mebibyte;

  /// A connection's joiners share `total_size`. Requires: all three outlive this.
  Joiner(Client& client, Producer& producer, std::size_t& total_size)
      : client_(client), producer_(producer), total_size_(total_size) {}
  Joiner(const Joiner&) = delete;
  Joiner& operator=(const Joiner&) = delete;
  ~Joiner() { abandon(); }

  /// After a failure other than a stall, call `fail`.
  Handled<> take(const Send& send, Metadata& metadata, ByteView payload);

  /// Fails the unfinished messages if they have held up later receipts for too long. Says when to
  /// ask again.
  Instant expire();
  /// Answers all that is withheld, and then `send`, with an error for what is not stored.
  void fail(const Send& send, const Refusal& refusal);

 private:
  struct Partial {
    Buffer payload;
    std::int32_t count = 0;
  };
  struct Withheld {
    Send send;
    /// The id of the unfinished message that it is a chunk of.
    Md5Digest key{};
    std::optional<MessageId> id;
  };

  /// Nothing while the message is unfinished.
  Handled<std::optional<MessageId>> take_chunk(const Md5Digest& key, Metadata& metadata,
                                               ByteView payload);
  void confirm(const Send& send, MessageId id);
  void refuse(const Send& send, const Refusal& refusal);
  void refuse_unfinished(const Refusal& refusal);
  void hold_up_others();
  void abandon();

  Client& client_;
  Producer& producer_;
  std::size_t& total_size_;
  std::map<Md5Digest, Partial> partials_;
  std::vector<Withheld> withheld_;
  Instant last_chunk_at_;
  /// A message that has been stored is among them.
  bool holds_up_others_ = false;
  bool has_logged_a_refusal_ = false;
};

}  // namespace koine::pulsar
