#include <fmt/core.h>

#include <algorithm>

#include "base/ambient.h"
#include "tools/shell/session.h"
#include "tools/shell/text.h"

namespace koine::shell {
namespace {

constexpr std::size_t output_size_max = mebibyte;
constexpr std::size_t dumped_size_max = kibibyte;

std::string_view name_of(bmq::AckStatus status) {
  switch (status) {
    case bmq::AckStatus::Success: return "SUCCESS";
    case bmq::AckStatus::LimitMessages: return "LIMIT_MESSAGES";
    case bmq::AckStatus::LimitBytes: return "LIMIT_BYTES";
    case bmq::AckStatus::StorageFailure: return "STORAGE_FAILURE";
    case bmq::AckStatus::NotReady: return "NOT_READY";
    case bmq::AckStatus::Unknown: break;
  }
  return "UNKNOWN";
}

}  // namespace

Outcome Session::post(const Queue& queue, std::span<const Outgoing> messages) {
  if (Outcome ready = require_ready(); !ready) return ready;
  if (queue.phase != Queue::Phase::Open) return {Code::InvalidArgument, "the queue is closed"};
  Buffer& output = connection_->output();
  const std::size_t size_before = output.size();
  outbox_.post(output, queue, messages);
  if (!queue.flags.ack) posts_in_doubt_ += messages.size();
  posted_size_ += output.size() - size_before;
  return {};
}

Outcome Session::confirm(const Queue& queue, const bmq::Guid& guid) {
  if (!connection_ || state_ == State::Stopping) return require_ready();
  if (!queue.is_broadcast) confirms_.push_back({queue.id, guid, queue.sub_id()});
  return {};
}

void Session::round_trip(Done done) {
  if (const Outcome ready = require_ready(); !ready) {
    done(ready);
    return;
  }
  write_confirms();
  connection_->ping(std::move(done));
}

void Session::ask_after_posts() {
  if (posts_in_doubt_ == 0 || is_asking_after_posts_ || state_ != State::Ready) return;
  is_asking_after_posts_ = true;
  round_trip([this, count = posts_in_doubt_](const Outcome& outcome) {
    is_asking_after_posts_ = false;
    if (outcome) posts_in_doubt_ -= count;
  });
}

void Session::give_up_posts(std::uint64_t count) {
  if (count > 0)
    log_.error(fmt::format("{} posted messages may not have reached the broker", count));
  failed_posts_ += count;
}

Result<void> Session::check_posts() const {
  if (failed_posts_ == 0) return {};
  return Failure{fmt::format("posts that were refused or may be lost: {}", failed_posts_)};
}

bool Session::has_output() {
  return connection_ && !(confirms_.empty() && connection_->output().empty());
}

bool Session::can_post() {
  return state_ == State::Ready && connection_->output().size() < output_size_max &&
         !outbox_.is_full();
}

void Session::write_confirms() {
  if (confirms_.empty() || !connection_) return;
  bmq::write_confirms(connection_->output(), confirms_);
  confirms_.clear();
}

bool Session::on_push(const bmq::Event& event) {
  // What comes after a disconnect request can no longer be confirmed, and goes to another reader.
  if (state_ == State::Stopping) return true;
  std::size_t count = 0;
  for (ByteView rest = event.body; !rest.empty();) {
    const std::optional<bmq::DataMessage> push = bmq::parse_push(rest);
    const auto ids = push ? bmq::parse_subscription_ids(push->options) : std::nullopt;
    if (!ids) return false;
    rest.remove_prefix(push->size);
    const auto unpacked = bmq::unpack(*push, decompressor_, bmq::event_size_max);
    if (!unpacked) log_.error(fmt::format("Message {} is damaged", bmq::to_hex(push->guid)));
    const bmq::Content content = unpacked ? *unpacked : bmq::Content{};
    for (const std::uint32_t id : *ids) {
      const auto reader = readers_.find(id);
      if (reader == readers_.end()) continue;
      ++count;
      ++received_;
      if (log_.wants_messages()) {
        log_.write(
            log_.message_severity(),
            fmt::format("PUSH #{}: [ type = PUSH guid = {} queue = {} ] {}", count,
                        bmq::to_hex(push->guid), reader->second->uri.text(),
                        describe_content(content.payload, content.properties, dumped_size_max)));
      }
      if (hooks_.on_message) hooks_.on_message(*reader->second, push->guid, content);
    }
  }
  if (hooks_.on_event) hooks_.on_event(event, count);
  return true;
}

bool Session::on_acks(const bmq::Event& event) {
  std::size_t count = 0;
  const auto visit = [&](ByteView entry) { on_ack(bmq::parse_ack(entry), ++count); };
  if (!bmq::for_each_entry(event.body, visit)) return false;
  if (hooks_.on_event) hooks_.on_event(event, count);
  return true;
}

void Session::on_ack(const bmq::Ack& ack, std::size_t number) {
  const std::optional<Outbox::Unacked> message = outbox_.acknowledge(ack.guid);
  const bool stored = ack.status == bmq::AckStatus::Success;
  if (!stored) ++failed_posts_;
  if (stored && message && hooks_.on_stored) {
    hooks_.on_stored(instant_now() - message->posted_at);
  }
  if (stored && !log_.wants_messages()) return;
  const auto queue = std::ranges::find(queues_, ack.queue_id, &Queue::id);
  log_.write(stored ? log_.message_severity() : Severity::Error,
             fmt::format("ACK #{}: [ type = ACK status = {} correlationId = [ {} ] guid = {} "
                         "queue = {} ]",
                         number, name_of(ack.status),
                         message ? fmt::format("autoValue = {}", message->number) : "\"* unset *\"",
                         bmq::to_hex(ack.guid),
                         queue == queues_.end() ? "closed" : (*queue)->uri.canonical()));
}

}  // namespace koine::shell
