#include "doors/amqp10/engine/connection.h"

#include "access/arguments.h"
#include "base/log/log.h"
#include "base/version.h"
#include "wire/amqp10/reader.h"

namespace koine::amqp10 {
namespace {

/// A client must send something this often, and is dropped after twice as long.
constexpr Millis idle_time_out = std::chrono::seconds(60);
constexpr Millis beat_interval_min(50);
constexpr std::string_view sole_connection = "sole-connection-for-container";
constexpr std::string_view container_in_use = "another connection has this container-id";

template <Composite T, typename Handle>
Handled with(const Frame& frame, const Handle& handle) {
  if (T performative; read(frame.performative, performative)) return handle(performative);
  return refuse(condition::decode_error, "a field of performative {:#x} has the wrong type",
                static_cast<std::uint64_t>(T::descriptor));
}

}  // namespace

Connection::Connection(Gate& gate, Link& link, Containers& containers,
                       std::unique_ptr<Dialects> dialects)
    : client_{gate, link}, dialects_(std::move(dialects)), containers_(containers) {}

Connection::~Connection() {
  if (container_) containers_.erase(*container_);
}

Door::Progress Connection::receive(ByteView input) {
  Progress progress;
  while (stage_ != Stage::Closed) {
    const Result<std::size_t, Refusal> taken = take(input.substr(progress.consumed));
    progress.stalled = !taken && taken.error().is_stall();
    if (progress.stalled || (taken && *taken == 0)) {
      flush_accepted();
      return progress;
    }
    taken ? void(progress.consumed += *taken) : fail(taken.error());
  }
  return {input.size()};
}

Result<std::size_t, Refusal> Connection::take(ByteView input) {
  if (stage_ == Stage::FirstHeader || stage_ == Stage::SecondHeader) {
    if (input.size() < amqp_header.size()) return 0U;
    on_header(input.substr(0, amqp_header.size()));
    return amqp_header.size();
  }
  const auto parsed = parse_frame(input, Client::frame_size_max);
  if (std::holds_alternative<NeedMore>(parsed)) return 0U;
  if (const auto* malformed = std::get_if<Malformed>(&parsed)) {
    return refuse(condition::framing_error, "{}", malformed->reason);
  }
  const auto& frame = std::get<Frame>(parsed);
  if (frame.performative.is_null()) return frame.size;
  if ((frame.type == FrameType::Sasl) != (stage_ == Stage::Sasl)) {
    return refuse(condition::framing_error, "a frame is of the wrong type");
  }
  KOINE_TRY(stage_ == Stage::Sasl ? on_sasl(frame) : on_frame(frame));
  return frame.size;
}

void Connection::on_header(ByteView header) {
  const bool is_sasl = header == sasl_header && stage_ == Stage::FirstHeader;
  client_.link.out().append(is_sasl ? sasl_header : amqp_header);
  stage_ = is_sasl ? Stage::Sasl : Stage::Opening;
  if (is_sasl) sasl_.offer_mechanisms();
  if (!is_sasl && header != amqp_header) close(Parting::Abrupt);
}

Handled Connection::on_sasl(const Frame& frame) {
  switch (sasl_.on_frame(frame.performative)) {
    case Sasl::Step::Continue: break;
    case Sasl::Step::Stall: return Refusal::stall();
    case Sasl::Step::Passed: stage_ = Stage::SecondHeader; break;
    case Sasl::Step::Failed: close(Parting::Abrupt); break;
  }
  return {};
}

Handled Connection::on_frame(const Frame& frame) {
  const Descriptor kind = frame.performative.descriptor();
  if ((kind == Descriptor::Open) != (stage_ == Stage::Opening)) {
    return refuse(condition::illegal_state, "open comes first, and once");
  }
  if (kind == Descriptor::Open) return with<Open>(frame, [this](auto& it) { return on_open(it); });
  if (current_ == nullptr || frame.channel != current_channel_) {
    flush_accepted();
    const auto found = sessions_.find(frame.channel);
    current_ = found != sessions_.end() ? &found->second : nullptr;
    current_channel_ = frame.channel;
  }
  if (kind == Descriptor::Begin) {
    return with<Begin>(frame, [&](auto& it) { return on_begin(frame.channel, it); });
  }
  if (kind == Descriptor::Close) {
    close(Parting::Orderly);
    // So that a client that has closed knows its settlements to be durable.
    if (client_.handle) client_.handle->hold_for_settlements();
    write_frame(client_.link.out(), 0, Close{});
    return {};
  }
  if (current_ != nullptr) return on_session_frame(*current_, frame);
  return refuse(condition::illegal_state, "channel {} has no session", frame.channel);
}

Handled Connection::on_session_frame(Session& session, const Frame& frame) {
  const auto pass_on = [&session](const auto& performative) { return session.on(performative); };
  switch (frame.performative.descriptor()) {
    case Descriptor::Transfer:
      return with<Transfer>(frame, [&](auto& it) { return session.on(it, frame.payload); });
    case Descriptor::Disposition: return with<Disposition>(frame, pass_on);
    case Descriptor::Flow: return with<Flow>(frame, pass_on);
    case Descriptor::Attach: return with<Attach>(frame, pass_on);
    case Descriptor::Detach: return with<Detach>(frame, pass_on);
    case Descriptor::End:
      session.end(Parting::Orderly);
      session.send(End{});
      current_ = nullptr;
      sessions_.erase(frame.channel);
      return {};
    default: return refuse(condition::decode_error, "a frame has an unknown performative");
  }
}

Handled Connection::on_open(const Open& open) {
  if (open.max_frame_size < frame_size_min) {
    return refuse(condition::invalid_field, "max-frame-size is below {}", frame_size_min);
  }
  client_.frame_size = std::min(open.max_frame_size, Client::frame_size_max);
  client_.container_id = open.container_id;
  if (constexpr std::string_view prefix = "vhost:";
      open.hostname.value_or("").starts_with(prefix)) {
    client_.host_name = open.hostname->substr(prefix.size());
  }
  client_.keep_alive = {.beat = empty_frame, .silence_max = 2 * idle_time_out};
  if (open.idle_time_out > 0U) {
    client_.keep_alive.send_interval = std::max(Millis(*open.idle_time_out) / 2, beat_interval_min);
  }
  if (const std::optional<Principal> principal = sasl_.principal()) {
    KOINE_TRY(client_.enter(*principal));
    KOINE_TRY(claim_container(open));
  }
  send_open(false);
  return {};
}

Handled Connection::claim_container(const Open& open) {
  const bool wants_sole = Item::of(open.desired_capabilities).includes(sole_connection);
  Containers::key_type key{client_.handle->host_name(), client_.container_id};
  // One that wants to be alone is alone, so it would be the first.
  if (const auto other = containers_.find(key);
      other != containers_.end() && (wants_sole || other->second)) {
    return Refusal{condition::invalid_field, std::string(container_in_use)};
  }
  container_ = containers_.emplace(std::move(key), wants_sole);
  return {};
}

Handled Connection::on_begin(std::uint16_t channel, const Begin& begin) {
  if (sessions_.contains(channel) || begin.remote_channel) {
    return refuse(condition::illegal_state, "channel {} cannot begin a session", channel);
  }
  if (channel > client_.gate.limits().channels ||
      (!client_.handle && sessions_.size() == Client::strangers_count_max)) {
    return refuse(condition::limit_exceeded, "the connection has too many sessions");
  }
  sessions_.try_emplace(channel, client_, *dialects_, channel, begin);
  return {};
}

void Connection::send_open(bool will_close) {
  const std::string capabilities = encode(std::vector<Symbol>{{"ANONYMOUS-RELAY"},
                                                              {"DELAYED_DELIVERY"},
                                                              {"SHARED-SUBS"},
                                                              {sole_connection},
                                                              {"LINK_PAIR_V1_0"}});
  const std::string properties = encode_map([will_close](Writer& writer) {
    // RabbitMQ's own clients connect to nothing else, and no other client looks.
    writer.entry(Symbol{"product"}, "RabbitMQ");
    writer.entry(Symbol{"version"}, rabbitmq_version);
    writer.entry(Symbol{"koine_version"}, version());
    if (will_close) writer.entry(Symbol{"amqp:connection-establishment-failed"}, true);
  });
  write_frame(client_.link.out(), 0,
              Open{.container_id = "koine",
                   .max_frame_size = Client::frame_size_max,
                   .channel_max = client_.gate.limits().channels,
                   .idle_time_out = static_cast<std::uint32_t>(idle_time_out.count()),
                   .offered_capabilities = {capabilities},
                   .properties = {properties}});
  stage_ = Stage::Open;
}

void Connection::on_wake() {
  if (stage_ != Stage::Open) return;
  // Those that ask again from here have their turn later.
  List<Endpoint, Woken> due;
  due.swap(client_.woken);
  auto& alarms = client_.alarms;
  while (!alarms.empty() && alarms.begin()->first <= client_.handle->instant()) {
    Endpoint& endpoint = *alarms.extract(alarms.begin()).value().second;
    if (!is_listed<Woken>(endpoint)) due.push_back(endpoint);
  }
  while (!due.empty()) {
    Endpoint& endpoint = due.front();
    due.pop_front();
    endpoint.session().end_if_refused(
        endpoint, endpoint.end_reason() ? *endpoint.end_reason() : endpoint.on_wake());
  }
  client_.link.wake_at(alarms.empty() ? never : alarms.begin()->first);
}

void Connection::on_shutdown() {
  if (stage_ != Stage::Closed) fail(refuse(condition::forced, "the broker is shutting down"));
}

void Connection::flush_accepted() {
  if (current_ != nullptr) current_->flush_accepted();
}

void Connection::fail(const Refusal& refusal) {
  if (refusal.condition != condition::forced) {
    client_.link.log_end(refusal.description);
  }
  if (stage_ == Stage::Opening) send_open(true);
  const bool is_open = stage_ == Stage::Open;
  close(Parting::Abrupt);
  if (!is_open) return;
  // By this JMS knows that its client id is the trouble.
  const std::string info =
      refusal.description != container_in_use ? "" : encode_map([](Writer& it) {
        it.entry(Symbol{"invalid-field"}, Symbol{"container-id"});
      });
  write_frame(client_.link.out(), 0,
              Close{Fault{{refusal.condition}, refusal.description, {info}}});
}

// The sessions end at once, so that no delivery follows the last frame.
void Connection::close(Parting parting) {
  flush_accepted();
  current_ = nullptr;
  for (auto& [channel, session] : sessions_) session.end(parting);
  sessions_.clear();
  stage_ = Stage::Closed;
  client_.link.close();
}

}  // namespace koine::amqp10
