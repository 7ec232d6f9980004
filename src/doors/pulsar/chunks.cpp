#include "doors/pulsar/chunks.h"

#include <fmt/core.h>

#include "base/log/log.h"

namespace koine::pulsar {
namespace {

/// Clients send a message's chunks in one go.
constexpr Duration abandon_time = std::chrono::seconds(10);
/// What a withheld receipt counts for.
constexpr std::size_t receipt_size = 256;

}  // namespace

Handled<> Joiner::take(const Send& send, Metadata& metadata, ByteView payload) {
  if (send.transaction) return no_transactions();
  const bool is_chunk = metadata.chunk_count > 1 && metadata.encryption_keys.empty();
  if (is_chunk) last_chunk_at_ = client_.handle->instant();
  if (!is_chunk && withheld_.empty()) {
    const Handled<MessageId> id = producer_.publish(metadata, payload);
    KOINE_TRY(id);
    confirm(send, *id);
    return {};
  }
  if (withheld_.size() >= withheld_max ||
      total_size_ + payload.size() > client_.gate.limits().message_size + spare_size) {
    return not_allowed("Too much is waiting for the last chunks of unfinished messages.");
  }
  Withheld entry{send};
  if (is_chunk) {
    // The producers of a topic's partitions make the same uuids.
    entry.key = md5(fmt::format("{} {} {}", metadata.uuid.value_or(""), metadata.publish_time,
                                producer_.topic().partition.value_or(0)));
    const auto id = take_chunk(entry.key, metadata, payload);
    KOINE_TRY(id);
    entry.id = *id;
  } else {
    const Handled<MessageId> id = producer_.publish(metadata, payload);
    KOINE_TRY(id);
    entry.id = *id;
  }
  withheld_.push_back(entry);
  total_size_ += receipt_size;
  if (!is_chunk) hold_up_others();
  if (!is_chunk || !entry.id) return {};
  client_.effort += withheld_.size() * sizeof entry;
  for (Withheld& it : withheld_) {
    if (!it.id && it.key == entry.key) it.id = entry.id;
  }
  auto next = withheld_.begin();
  for (; next != withheld_.end() && next->id; ++next) confirm(next->send, *next->id);
  total_size_ -= (next - withheld_.begin()) * receipt_size;
  withheld_.erase(withheld_.begin(), next);
  if (std::ranges::any_of(withheld_, [](const Withheld& it) { return it.id.has_value(); })) {
    hold_up_others();
  } else {
    holds_up_others_ = false;
  }
  return {};
}

void Joiner::hold_up_others() {
  if (!std::exchange(holds_up_others_, true)) client_.link.wake();
}

Instant Joiner::expire() {
  if (!holds_up_others_) return never;
  if (client_.handle->instant() < last_chunk_at_ + abandon_time)
    return last_chunk_at_ + abandon_time;
  refuse_unfinished(not_allowed("The rest of the message's chunks did not come."));
  return never;
}

Handled<std::optional<MessageId>> Joiner::take_chunk(const Md5Digest& key, Metadata& metadata,
                                                     ByteView payload) {
  const std::int32_t index = metadata.chunk_index.value_or(0);
  const auto known = partials_.find(key);
  if (index != (known == partials_.end() ? 0 : known->second.count)) {
    // The connection broke among a message's receipts, and the client sends the rest again.
    if (std::optional<MessageId> id = producer_.recall(key)) return id;
    return not_allowed("A chunk came without those before it.");
  }
  Partial& partial = partials_[key];
  const std::size_t size_before = partial.payload.size();
  if (const std::size_t size_max = client_.gate.limits().message_size;
      size_before + payload.size() > size_max ||
      std::cmp_greater(metadata.whole_size.value_or(0), size_max)) {
    return not_allowed("The message is above the broker's message size.");
  }
  partial.payload.append(payload);
  if (index + 1 < metadata.chunk_count) {
    total_size_ += payload.size();
    ++partial.count;
    return std::nullopt;
  }
  const Handled<MessageId> id = producer_.publish(metadata, partial.payload.view(), key);
  partial.payload.truncate(size_before);
  KOINE_TRY(id);
  total_size_ -= size_before;
  partials_.erase(key);
  return *id;
}

void Joiner::fail(const Send& send, const Refusal& refusal) {
  refuse_unfinished(refusal);
  refuse(send, refusal);
}

void Joiner::refuse_unfinished(const Refusal& refusal) {
  for (const Withheld& it : withheld_) it.id ? confirm(it.send, *it.id) : refuse(it.send, refusal);
  abandon();
}

void Joiner::refuse(const Send& send, const Refusal& refusal) {
  if (!std::exchange(has_logged_a_refusal_, true)) {
    log::info("{} sent a message that was refused: {} Later refusals are not logged.",
              client_.link.peer(), refusal.message);
  }
  const ServerError code =
      client_.gives_up_only_on_checksums ? ServerError::Checksum : refusal.code;
  client_.write(SendError{send.producer_id, send.sequence_id, code, refusal.message});
}

void Joiner::confirm(const Send& send, MessageId id) {
  client_.write(
      SendReceipt{send.producer_id, send.sequence_id, std::move(id), send.highest_sequence_id});
}

void Joiner::abandon() {
  for (const auto& [key, partial] : partials_) total_size_ -= partial.payload.size();
  total_size_ -= withheld_.size() * receipt_size;
  partials_.clear();
  withheld_.clear();
  holds_up_others_ = false;
}

}  // namespace koine::pulsar
