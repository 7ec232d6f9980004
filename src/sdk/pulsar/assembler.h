#pragma once

#include <list>

#include "sdk/transport/fault.h"
#include "sdk/transport/parcel.h"
#include "wire/pulsar/commands.h"
#include "wire/pulsar/frame.h"
#include "wire/pulsar/unpacker.h"

namespace koine::sdk {

/// What a broker settles as one: a message, a batch, or all the chunks of a message.
struct PulsarEntry {
  /// Empty for a chunk that completes nothing.
  std::vector<pulsar::MessageId> ids;
  /// Without a receipt. Nothing for a member of a batch that was acknowledged before.
  std::vector<std::optional<Delivery>> members;
  std::optional<WallTime> deliver_at;
  /// What the broker has taken off the consumer's permits.
  std::int64_t permit_count = 1;
};

/// Makes deliveries of MESSAGE frames: it joins chunks, decompresses, and splits batches. What
/// cannot be unpacked is delivered as it came, as poison. It does no I/O.
class PulsarAssembler {
 public:
  Outcome<PulsarEntry> take(const pulsar::Deliver& command, ByteView content);
  void forget_unfinished() { unfinished_.clear(); }

 private:
  struct Unfinished {
    std::uint64_t consumer_id = 0;
    std::string uuid;
    std::vector<pulsar::MessageId> ids;
    std::string payload;
    std::int32_t chunk_count = 0;
  };

  /// The message, if this chunk completes it.
  Outcome<std::optional<Unfinished>> join(const pulsar::Deliver& command,
                                          const pulsar::Metadata& metadata, ByteView chunk);
  void make_room();
  void unpack(const pulsar::Deliver& command, pulsar::Metadata& metadata, pulsar::Content content,
              PulsarEntry& entry);

  pulsar::Unpacker unpacker_;
  /// The oldest first.
  std::list<Unfinished> unfinished_;
};

}  // namespace koine::sdk
