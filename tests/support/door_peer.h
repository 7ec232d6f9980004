#pragma once

#include "access/door.h"
#include "support/test_broker.h"

namespace koine::test {

/// Drives one door as the server does, alarms included, and keeps what it has sent.
class DoorPeer final : public Peer {
 public:
  DoorPeer(TestBroker& broker, const std::function<std::unique_ptr<Door>(Gate&, Link&)>& open_door)
      : broker_(broker), door_(open_door(broker.gate(), link_)) {
    broker.attach(*this);
  }

  /// Runs the door, and not the broker.
  void write(ByteView bytes) {
    input_.append(bytes);
    take_turn();
  }

  /// The next frame that has a four-byte size in front, without that.
  std::optional<std::string> read_frame() {
    take_turn();
    if (output_.size() < 4) return std::nullopt;
    std::string frame(output_.view().substr(4, load_big_endian<std::uint32_t>(output_.data())));
    output_.consume(4 + frame.size());
    return frame;
  }

  bool take_turn() override {
    if (!door_) return false;
    link_.keep_time(broker_.now().instant);
    const bool is_woken = link_.take_wake();
    if (is_woken) door_->on_wake();
    const std::size_t consumed = input_.empty() ? 0 : door_->receive(input_.view()).consumed;
    input_.consume(consumed);
    link_.keep_time(broker_.now().instant);
    const ByteView sendable = link_.sendable();
    output_.append(sendable);
    link_.mark_sent(sendable.size());
    if (link_.stage() == Link::Stage::Closed) drop();
    return is_woken || consumed + sendable.size() > 0;
  }

  void drop() override { door_.reset(); }

 private:
  TestBroker& broker_;
  Link link_{"test", [] {}};
  std::unique_ptr<Door> door_;
  Buffer input_;
  Buffer output_;
};

}  // namespace koine::test
