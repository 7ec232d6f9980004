#include "doors/pulsar/producer.h"

#include <fmt/core.h>

#include <algorithm>

#include "access/unique.h"
#include "base/base64.h"
#include "base/text.h"
#include "base/utf8.h"
#include "wire/pulsar/topic_name.h"

namespace koine::pulsar {
namespace {

/// Longer than a client goes on sending a message again.
constexpr Millis repeat_window = std::chrono::minutes(10);

Refusal fenced(std::string_view reason) {
  return {ServerError::ProducerFenced, std::string(reason)};
}

Handled<> check_singles(LogHandle& log, const Unpacker& unpacker) {
  ByteView heads = unpacker.heads();
  for (const Unpacker::Single& single : unpacker.singles()) {
    const std::string_view violation =
        log.violation_of(Format::Pulsar, heads.substr(0, single.head_size), single.body);
    if (!violation.empty())
      return not_allowed(fmt::format("The topic refuses a message: {}.", violation));
    heads.remove_prefix(single.head_size);
  }
  return {};
}

}  // namespace

Handled<> Producer::enter(const Wish& wish) {
  if (wish.name.size() > name_size_max || !is_utf8(wish.name))
    return not_allowed("A producer's name may have 255 bytes of UTF-8.");
  if (wish.mode > AccessMode::ExclusiveWithFencing)
    return not_allowed("The access mode is unknown.");
  Handled<LogHandle> log = topic_.open(client_, Right::Write);
  KOINE_TRY(log);
  // A full topic is told of here, because the clients do not give up on an error of a send.
  KOINE_TRY(handled(log->admit(1, 1, 0), topic_.queue));
  const std::uint64_t latest =
      parse_integer<std::uint64_t>(log->note(epoch_note()).value_or("")).value_or(0);
  if (wish.epoch && *wish.epoch < latest)
    return fenced("Another producer has had the topic to itself since.");
  room_ = topic_.enter_room(client_);
  KOINE_TRY(make_way(wish));
  state_ =
      room_->producers.empty() || wish.mode == AccessMode::Shared ? State::Ready : State::Waiting;
  if (state_ == State::Ready && wish.mode != AccessMode::Shared)
    KOINE_TRY(take_epoch(*log, wish.epoch));
  name_ = wish.name.empty() ? unique_name("koine-") : std::string(wish.name);
  room_->producers.push_back(this);
  return {};
}

Handled<> Producer::make_way(const Wish& wish) {
  const auto evict = [](Producer& other) {
    other.leave();
    other.client_.link.wake();
  };
  std::vector<Producer*>& others = room_->producers;
  while (wish.mode == AccessMode::ExclusiveWithFencing && !others.empty()) evict(*others.back());
  if (const auto namesake = std::ranges::find(others, wish.name, &Producer::name_);
      namesake != others.end()) {
    if (wish.is_name_chosen || (*namesake)->client_.handle->user() != client_.handle->user()) {
      return Refusal{
          ServerError::ProducerBusy,
          fmt::format("A producer named {} is already connected.", in_quotes(wish.name))};
    }
    evict(**namesake);
  }
  if (others.size() >= Room::members_max)
    return Refusal{ServerError::ProducerBusy, "The topic has 10000 producers."};
  if (wish.mode == AccessMode::Exclusive && !others.empty())
    return fenced("The topic has other producers.");
  const bool is_taken = std::ranges::any_of(
      others, [](const Producer* it) { return it->epoch_ || it->state_ == State::Waiting; });
  if (wish.mode == AccessMode::Shared && is_taken)
    return Refusal{ServerError::ProducerBusy, "The topic has an exclusive producer."};
  return {};
}

Handled<> Producer::take_epoch(LogHandle& log, std::optional<std::uint64_t> known) {
  const std::uint64_t latest =
      parse_integer<std::uint64_t>(log.note(epoch_note()).value_or("")).value_or(0);
  const std::uint64_t epoch = known == latest ? latest : latest + 1;
  KOINE_TRY(handled(log.set_note(epoch_note(), std::to_string(epoch)), topic_.queue));
  epoch_ = epoch;
  return {};
}

void Producer::try_turn() {
  if (state_ != State::Waiting || room_->producers.front() != this) return;
  Handled<LogHandle> log = topic_.open(client_, Right::Write);
  if (log && take_epoch(*log, std::nullopt)) {
    state_ = State::Ready;
  } else {
    leave();
  }
}

void Producer::leave() {
  state_ = State::Ended;
  const std::shared_ptr<Room> room = std::move(room_);
  if (!room) return;
  std::erase(room->producers, this);
  if (!room->producers.empty() && room->producers.front()->state_ == State::Waiting)
    room->producers.front()->client_.link.wake();
}

Handled<MessageId> Producer::publish(Metadata& metadata, ByteView payload,
                                     std::optional<Md5Digest> key) {
  if (metadata.transaction) return no_transactions();
  Handled<LogHandle> log = topic_.open(client_, Right::Write);
  KOINE_TRY(log);
  if (const std::optional<MessageId> earlier = key ? recall(*key) : std::nullopt) return *earlier;
  // A stall is likely here, and must not cost a decompression each time.
  KOINE_TRY(handled(log->admit(0, 0, 0), topic_.queue));
  Unpacker& unpacker = client_.commons.unpacker;
  const std::uint64_t size_before = unpacker.total_size();
  const auto unpacked = unpacker.unpack(metadata, payload, client_.gate.limits().batch_size());
  client_.effort += payload.size() + (unpacker.total_size() - size_before) +
                    (unpacker.singles().size() * log->effort_per_message());
  if (!unpacked) return not_allowed(unpacked.error());
  if (unpacker.singles().size() > log->batch_count_max()) {
    return not_allowed(
        fmt::format("With the subscriptions that this topic has, a batch may have {} messages.",
                    log->batch_count_max()));
  }
  std::size_t body_size = 0;
  for (const Unpacker::Single& single : unpacker.singles()) {
    if (const std::size_t size_max = client_.gate.limits().message_size;
        single.body.size() > size_max) {
      return not_allowed(fmt::format("A message may have {} bytes on this broker.", size_max));
    }
    body_size += single.body.size();
  }
  // A key is stored in the head, and again as the ordering key.
  KOINE_TRY(handled(log->admit(unpacker.singles().size(), body_size, 3 * unpacker.heads().size()),
                    topic_.queue));
  if (log->has_schema()) KOINE_TRY(check_singles(*log, unpacker));
  const WallTime now = client_.handle->wall_time();
  KOINE_TRY(handled(note_timestamp(*log, static_cast<std::int64_t>(metadata.publish_time), now),
                    topic_.queue));

  PublishOptions options{
      .delay = Millis(std::max<std::int64_t>(metadata.deliver_at.value_or(0), 0)) -
               now.time_since_epoch(),
      .partition = topic_.partition};
  // Its client has left the choice to the broker.
  if (!topic_.partition && topic_.partition_count > 0 && metadata.partition_key) {
    options.partition = partition_for(*metadata.partition_key, log->spec().partitions);
  }
  if (key && unpacker.singles().size() == 1)
    options.identity = Identity{*key, repeat_window, log->extent(topic_.partition.value_or(0)).end};
  ByteView heads = unpacker.heads();
  std::optional<Place> first;
  std::string spare_key;
  for (const Unpacker::Single& single : unpacker.singles()) {
    const std::optional<std::string> decoded =
        single.is_key_base64 ? decode_base64(single.key) : std::nullopt;
    options.ordering_key = ordering_key_for(decoded ? *decoded : single.key, spare_key);
    const PublishReceipt receipt =
        log->append(Format::Pulsar, heads.substr(0, single.head_size), single.body, options);
    heads.remove_prefix(single.head_size);
    if (!first) first = {receipt.partition, receipt.offset};
  }
  return topic_.id_of(first.value_or(Place{}));
}

std::optional<MessageId> Producer::recall(const Md5Digest& key) {
  Handled<LogHandle> log = topic_.open(client_, Right::Write);
  const std::optional<Offset> offset = log ? log->recall(key) : std::nullopt;
  if (!offset) return std::nullopt;
  return topic_.id_of({topic_.partition.value_or(0), *offset});
}

std::string Producer::epoch_note() const {
  return fmt::format("pulsar/epoch/{}", topic_.partition.value_or(0));
}

}  // namespace koine::pulsar
