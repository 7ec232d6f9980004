#include "doors/amqp10/engine/session.h"

#include "base/log/log.h"
#include "doors/amqp10/engine/coordinator.h"
#include "wire/amqp10/reader.h"

namespace koine::amqp10 {
namespace {

/// No transfer's own fields take more of a frame.
constexpr std::size_t transfer_size_max = 96;
/// A link keeps its name, and the client's terminus until it is answered.
constexpr std::size_t link_name_size_max = 1024;
constexpr std::size_t terminus_size_max = 16 * kibibyte;

Opened open_link(Attaching attaching, Dialects& dialects) {
  const Attach& attach = attaching.attach;
  if (attach.name.size() > link_name_size_max ||
      std::max(attach.source.bytes.size(), attach.target.bytes.size()) > terminus_size_max) {
    return refuse(condition::limit_exceeded, "a link's name, source or target is too large");
  }
  const Item target = Item::of(attach.target);
  if (!attach.is_receiver && target.descriptor() == Descriptor::Coordinator) {
    return open_coordinator(attaching);
  }
  attaching.source = read_as<Source>(Item::of(attach.source));
  attaching.target = read_as<Target>(target);
  if (attach.is_receiver ? !attaching.source && !attach.source.is_null() : !attaching.target) {
    return refuse(condition::invalid_field, "the link's terminus is missing or malformed");
  }
  return dialects.open(attaching);
}

}  // namespace

Session::Session(Client& client, Dialects& dialects, std::uint16_t channel, const Begin& begin)
    : client_(client),
      dialects_(dialects),
      channel_(channel),
      unsettled_(std::make_shared<Unsettled>(client, channel)),
      next_incoming_id_(begin.next_outgoing_id),
      peer_window_(begin.incoming_window) {
  send(Begin{.remote_channel = channel,
             .incoming_window = window,
             .outgoing_window = window,
             .handle_max = std::min<std::uint32_t>(begin.handle_max, Client::links_max - 1)});
}

Handled Session::on(const Attach& attach) {
  if (links_.contains(attach.handle)) {
    return refuse(condition::handle_in_use, "handle {} is attached already", attach.handle);
  }
  if (client_.link_count >= (client_.handle ? Client::links_max : Client::strangers_count_max)) {
    return refuse(condition::limit_exceeded, "the connection has too many links");
  }
  Opened opened = open_link({*this, client_, attach}, dialects_);
  if (!opened && opened.error().is_stall()) return opened.error();
  ++client_.link_count;
  links_[attach.handle] = opened ? std::move(*opened) : nullptr;
  if (opened) return {};
  // A terminus that is left out says that a detach follows.
  send(Attach{.name = attach.name,
              .handle = attach.handle,
              .is_receiver = !attach.is_receiver,
              .snd_settle_mode = attach.snd_settle_mode,
              .rcv_settle_mode = attach.rcv_settle_mode,
              .initial_delivery_count = 0});
  refuse_link(attach.handle, opened.error());
  return {};
}

Handled Session::on(const Flow& flow) {
  peer_window_ =
      remaining_of(flow.incoming_window, flow.next_incoming_id.value_or(0), next_outgoing_id_);
  if (flow.handle) {
    const auto endpoint = find(*flow.handle);
    KOINE_TRY(endpoint);
    if (*endpoint != nullptr) end_if_refused(**endpoint, (*endpoint)->on_flow(flow));
  } else if (flow.echo) {
    send_flow({});
  }
  resume_transfers();
  unsettled_->sweep();
  return {};
}

Handled Session::on(const Transfer& transfer, ByteView payload) {
  const auto endpoint = find(transfer.handle);
  KOINE_TRY(endpoint);
  if (*endpoint != nullptr && (*endpoint)->is_outlet()) {
    return refuse(condition::illegal_state, "a transfer came on a link that only receives");
  }
  // Counted first, for the flow that the inlet may send.
  ++next_incoming_id_;
  if (*endpoint != nullptr) {
    const Handled outcome = static_cast<Inlet&>(**endpoint).on_transfer(transfer, payload);
    if (!outcome && outcome.error().is_stall()) {
      --next_incoming_id_;
      return outcome.error();
    }
    end_if_refused(**endpoint, outcome);
  }
  if (++received_since_flow_ == window / 2) send_flow({});
  return {};
}

Handled Session::on(const Disposition& disposition) {
  // The broker settles all that it receives, so a sender has nothing to tell it.
  if (!disposition.is_receiver) return {};
  return unsettled_->apply(disposition);
}

Handled Session::on(const Detach& detach) {
  const auto endpoint = find(detach.handle);
  KOINE_TRY(endpoint);
  if (Endpoint* link = *endpoint) {
    part_with(*link, Parting::Orderly);
    const Handled outcome = detach.closed ? link->on_closed() : Handled();
    send(Detach{detach.handle, detach.closed,
                outcome ? std::nullopt : std::optional(outcome.error().to_fault())});
  }
  links_.erase(detach.handle);
  --client_.link_count;
  resume_transfers();
  return {};
}

void Session::end(Parting parting) {
  unsettled_->give_up(nullptr, parting);
  drop_remainder();
  client_.link_count -= links_.size();
  links_.clear();
}

void Session::end_if_refused(Endpoint& endpoint, const Handled& outcome) {
  if (outcome) return;
  const std::uint32_t handle = endpoint.handle();
  part_with(endpoint, Parting::Abrupt);
  refuse_link(handle, outcome.error());
  links_.at(handle).reset();
  resume_transfers();
}

Result<Endpoint*, Refusal> Session::find(std::uint32_t handle) const {
  const auto found = links_.find(handle);
  if (found != links_.end()) return found->second.get();
  return refuse(condition::unattached_handle, "handle {} is not attached", handle);
}

void Session::refuse_link(std::uint32_t handle, const Refusal& refusal) {
  log::debug("{}: a link is refused: {}", client_.link.peer(), refusal.description);
  send(Detach{handle, true, refusal.to_fault()});
}

void Session::part_with(Endpoint& endpoint, Parting parting) {
  if (!endpoint.is_answered()) {
    send(Attach{.name = endpoint.name(),
                .handle = endpoint.handle(),
                .is_receiver = !endpoint.is_outlet(),
                .initial_delivery_count = 0});
  }
  if (!endpoint.is_outlet()) return;
  if (remainder_ && remainder_->transfer.handle == endpoint.handle()) drop_remainder();
  unsettled_->give_up(&static_cast<Outlet&>(endpoint), parting);
}

void Session::send_flow(Flow flow) {
  // A client that saw the link drained would not wait for the rest of its last message.
  if (remainder_ && flow.handle == remainder_->transfer.handle) {
    remainder_->then = flow;
    return;
  }
  flow.next_incoming_id = next_incoming_id_;
  flow.incoming_window = flow.outgoing_window = window;
  flow.next_outgoing_id = next_outgoing_id_;
  received_since_flow_ = 0;
  send(flow);
}

void Session::accept(std::uint32_t delivery_id) {
  if (delivery_id != accepted_first_ + accepted_count_) flush_accepted();
  if (accepted_count_++ == 0) accepted_first_ = delivery_id;
}

void Session::flush_accepted() {
  if (accepted_count_ == 0) return;
  static const std::string accepted = encode(Accepted{});
  const std::uint32_t last = accepted_first_ + std::exchange(accepted_count_, 0) - 1;
  write_frame(client_.link.out(), channel_,
              Disposition{true, accepted_first_, last, true, {accepted}});
}

bool Session::can_transfer() {
  const bool has_room = peer_window_ > 0 && !remainder_;
  has_held_back_ |= !has_room;
  return has_room;
}

void Session::transfer(Outlet& outlet, ByteView tag, bool is_settled, const LeaseToken* lease,
                       const Payload& payload) {
  const Transfer transfer{.handle = outlet.handle(),
                          .delivery_id = unsettled_->add(outlet, lease),
                          .delivery_tag = Bytes{tag},
                          .settled = is_settled};
  Payload rest = payload;
  if (write_transfers(transfer, rest)) return;
  const std::size_t size = rest[0].size() + rest[1].size() + rest[2].size();
  if (client_.buffered_size + size > client_.buffered_size_max()) {
    outlet.end_soon(
        refuse(condition::limit_exceeded, "too much is waiting for the windows of sessions"));
    return;
  }
  client_.buffered_size += size;
  Remainder& remainder = remainder_.emplace(Remainder{transfer, std::string(tag), size});
  remainder.transfer.delivery_tag = Bytes{remainder.tag};
  for (const ByteView piece : rest) remainder.bytes.append(piece);
}

bool Session::write_transfers(Transfer transfer, Payload& payload) {
  Buffer& out = client_.link.out();
  std::size_t left = payload[0].size() + payload[1].size() + payload[2].size();
  while (peer_window_ > 0) {
    --peer_window_;
    ++next_outgoing_id_;
    std::size_t room = std::min(left, client_.frame_size - transfer_size_max);
    left -= room;
    transfer.more = left > 0;
    const std::size_t start = begin_frame(out, channel_, transfer);
    for (ByteView& piece : payload) {
      const ByteView taken = piece.substr(0, room);
      out.append(taken);
      piece.remove_prefix(taken.size());
      room -= taken.size();
    }
    finish_frame(out, start);
    if (left == 0) return true;
  }
  return false;
}

void Session::drop_remainder() {
  if (remainder_) client_.buffered_size -= remainder_->size;
  remainder_.reset();
}

void Session::resume_transfers() {
  if (remainder_) {
    Payload rest{remainder_->bytes.view()};
    const bool is_done = write_transfers(remainder_->transfer, rest);
    remainder_->bytes.consume(remainder_->bytes.size() - rest[0].size());
    if (!is_done) return;
    const std::optional<Flow> then = remainder_->then;
    drop_remainder();
    if (then) send_flow(*then);
  }
  if (peer_window_ == 0 || !std::exchange(has_held_back_, false)) return;
  for (const auto& [handle, link] : links_) {
    if (link && link->is_outlet() && link->is_answered()) {
      end_if_refused(*link, static_cast<Outlet&>(*link).on_room());
    }
  }
}

}  // namespace koine::amqp10
