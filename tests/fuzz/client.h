#pragma once

#include <algorithm>
#include <functional>

#include "access/door.h"
#include "access/link.h"
#include "support/test_broker.h"

namespace koine::fuzz {

using OpenDoor = std::function<std::unique_ptr<Door>(Gate&, Link&)>;

/// Lets one client say `input` to a new broker, and checks that its store opens afterwards.
void converse(const OpenDoor& open_door, ByteView input, DoorLimits limits = {});

/// Sends its input a piece each turn, and reads all that it is sent.
class Client final : public test::Peer {
 public:
  Client(Gate& gate, const OpenDoor& open_door, ByteView input)
      : link_("fuzzer", [] {}), door_(open_door(gate, link_)), input_(input) {}

  bool take_turn() override {
    constexpr std::size_t piece_size = 61;
    link_.acknowledge_change();
    if (link_.stage() == Link::Stage::Closed) drop();
    if (!door_) return false;
    const std::size_t added = std::min(piece_size, input_.size() - offered_);
    offered_ += added;
    const std::size_t consumed =
        offered_ == 0 ? 0 : door_->receive(input_.substr(0, offered_)).consumed;
    KOINE_CHECK(consumed <= offered_);
    input_.remove_prefix(consumed);
    offered_ -= consumed;
    const bool is_woken = link_.stage() != Link::Stage::Closed && link_.take_wake();
    if (is_woken) door_->on_wake();
    const std::size_t sent = link_.sendable().size();
    if (sent > 0) link_.mark_sent(sent);
    return is_woken || added + consumed + sent > 0;
  }

  void drop() override { door_.reset(); }

 private:
  Link link_;
  std::unique_ptr<Door> door_;
  ByteView input_;
  std::size_t offered_ = 0;
};

}  // namespace koine::fuzz
