#include "server/roaming_door.h"

#include "base/ambient.h"
#include "server/relay.h"
#include "server/relay_port.h"

namespace koine {

namespace {

/// Longer than a takeover.
constexpr Duration owner_wait_max = std::chrono::seconds(15);
constexpr Duration relay_retry_interval = std::chrono::milliseconds(100);
/// Brokers that disagree about an owner would pass a client round for ever.
constexpr unsigned hops_max = 3;
/// Of a handshake. A request may be as long as its door allows.
constexpr std::size_t kept_handshake_size_max = mebibyte;

class RoamingDoor final : public RelayingDoor, private Roamer {
 public:
  RoamingDoor(const DoorKind& kind, Gate& gate, Link& link, DoorCommons& commons)
      : kind_(kind),
        gate_(gate),
        link_(link),
        commons_(commons),
        whereabouts_(*commons.whereabouts),
        inner_(kind.open(gate, link, commons)) {}

  Progress receive(ByteView input) override {
    if (relay_ && relay_->has_sent()) return relay_->send(input);
    if (!inner_) return {.stalled = true};
    if (replayed_.empty()) return feed(input);

    Progress progress = feed_replayed();
    if (!inner_ || progress.stalled || progress.waiting)
      return {0, progress.stalled, progress.waiting};
    if (replayed_.empty()) return feed(input);
    // What is left is the start of a frame, which the input goes on with.
    replayed_.append(input);
    progress = feed_replayed();
    progress.consumed = input.size();
    return progress;
  }

  void on_wake() override {
    if (inner_) {
      inner_->on_wake();
      if (link_.diversion()) depart();
    }
    if (!inner_) travel();
  }

  void on_shutdown() override {
    if (inner_) inner_->on_shutdown();
  }

  [[nodiscard]] bool is_relaying() const override { return relay_ && relay_->has_sent(); }
  void end_input() override {
    if (relay_) relay_->end_input();
  }

 private:
  Progress feed_replayed() {
    const Progress progress = feed(replayed_.view());
    replayed_.consume(progress.consumed);
    replayed_.trim(0);
    return progress;
  }

  Progress feed(ByteView input) {
    const Progress progress = inner_->receive(input);
    std::size_t start = 0;
    if (const std::optional<std::size_t> request_start = link_.take_replay_start()) {
      start = *request_start;
      kept_.reset(kept_handshake_size_max);
      is_keeping_ = has_requests_ = true;
    }
    if (is_keeping_) kept_.append(input.substr(start, progress.consumed - start));
    if (link_.diversion()) {
      depart();
      link_.wake();
      return {progress.consumed, true};
    }
    // A request that has had a host is followed by others, unless it was to change the protocol.
    const bool has_arrived = link_.take_arrival();
    if ((has_arrived && !has_requests_) ||
        kept_.size() >
            (has_requests_ ? 3 * gate_.limits().batch_size() : kept_handshake_size_max) ||
        (has_arrived && link_.is_wrapped())) {
      is_keeping_ = false;
      kept_ = Buffer();
    }
    return progress;
  }

  void depart() {
    host_ = link_.diversion().value_or("");
    inner_.reset();
    link_.end_diversion();
    whereabouts_.roamers.push_back(*this);
    departed_at_ = instant_now();
  }

  void travel() {
    if (!is_keeping_ && !relay_) {
      end("its host is on another broker, and what it has sent cannot be passed on");
      return;
    }
    if (!whereabouts_.has_lease()) {
      end("this broker has lost touch with its database");
      return;
    }
    const std::optional<Whereabouts::Owner> owner = whereabouts_.owner_of(host_);
    if (relay_) {
      tend_relay(owner && owner->id == owner_id_);
      return;
    }
    if (whereabouts_.is_served_here(host_)) {
      start_again();
      return;
    }
    if (link_.hop_count() >= hops_max || is_overdue()) {
      end("no broker serves its host");
      return;
    }
    link_.wake_after(relay_retry_interval);
    if (!owner) return;
    Buffer opening;
    write_introduction(opening, link_);
    opening.append(kept_.view());
    opening.append(replayed_.view());
    owner_id_ = owner->id;
    relay_.emplace(link_, whereabouts_, owner->address, std::move(opening));
  }

  void tend_relay(bool is_owner_the_same) {
    relay_->go_on();
    if (!relay_->has_sent()) {
      if (relay_->has_ended() || !is_owner_the_same || is_overdue()) relay_.reset();
      link_.wake_after(relay_retry_interval);
      return;
    }
    // A request may have had its effect by now, so it is for the client to try again.
    kept_ = Buffer();
    replayed_ = Buffer();
    if (!is_owner_the_same) {
      end("its host has moved to another broker");
      return;
    }
    if (relay_->has_ended() && !relay_->is_answered()) {
      end("the broker that owns its host does not answer");
      return;
    }
    if (relay_->has_ended()) link_.close();
  }

  [[nodiscard]] bool is_overdue() const { return instant_now() > departed_at_ + owner_wait_max; }

  void start_again() {
    unlist<Roaming>(*this);
    kept_.append(replayed_.view());
    replayed_ = std::exchange(kept_, {});
    link_.mute();
    link_.restart_handshake();
    inner_ = kind_.open(gate_, link_, commons_);
    link_.wake();
  }

  void end(std::string_view reason) {
    if (link_.stage() != Link::Stage::Closed) link_.log_end(reason);
    link_.close();
  }

  void on_hosts_moved() override { link_.wake(); }

  const DoorKind& kind_;
  Gate& gate_;
  Link& link_;
  DoorCommons& commons_;
  Whereabouts& whereabouts_;
  /// Null while it waits for an owner, and while it is relayed.
  std::unique_ptr<Door> inner_;
  /// What the door has consumed, of its handshake or of its request.
  Buffer kept_;
  bool is_keeping_ = true;
  bool has_requests_ = false;
  /// What a new door has yet to be given, because the host has come here.
  Buffer replayed_;

  std::string host_;
  Instant departed_at_;
  std::string owner_id_;
  std::optional<Relay> relay_;
};

}  // namespace

std::unique_ptr<RelayingDoor> open_roaming_door(const DoorKind& kind, Gate& gate, Link& link,
                                                DoorCommons& commons) {
  if (&kind == &relay_kind()) return open_relay_port(gate, link, commons);
  return std::make_unique<RoamingDoor>(kind, gate, link, commons);
}

}  // namespace koine
