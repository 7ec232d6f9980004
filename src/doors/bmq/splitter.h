#pragma once

#include <variant>

#include "wire/bmq/data.h"
#include "wire/bmq/receipts.h"

namespace koine::bmq {

/// Cuts a client's input into pieces. An event of PUTs or CONFIRMs may be very long, so it is taken
/// one message at a time, and is never held whole. A copy can read the same piece again.
class Splitter {
 public:
  /// Bytes that need nothing done.
  struct Framing {};
  /// What follows its header is passed over.
  struct OversizedPut : DataHeader {};

  /// An `Event` is a control event or a heartbeat, and a `DataMessage` a PUT.
  using Piece =
      std::variant<NeedMore, Malformed, Framing, Event, DataMessage, OversizedPut, Confirm>;

  explicit Splitter(std::size_t payload_size_max);

  /// Removes the first piece from `input`, which may hold any bytes at all.
  [[nodiscard]] Piece take(ByteView& input);

 private:
  Piece take_event(ByteView& input);
  Piece take_put(ByteView& input);
  Piece take_confirm(ByteView& input);
  /// For the body of the current event.
  void pass(ByteView& input, std::size_t size);

  std::size_t put_size_max_;
  EventType type_{};
  /// What is left of the current event's body.
  std::size_t remaining_ = 0;
  /// How much of that is to be passed over.
  std::size_t unwanted_ = 0;
  /// 0 until the header of the confirms has been read.
  std::size_t entry_size_ = 0;
};

}  // namespace koine::bmq
