#include "tools/bench/sqs_traffic.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/base64.h"
#include "base/text.h"
#include "tools/client/process.h"
#include "tools/client/units.h"
#include "wire/sqs/characters.h"

namespace koine::bench {
namespace {

constexpr std::size_t sqs_batch_count_max = 10;

std::string json_member(std::string_view name, std::string_view text) {
  return fmt::format(R"("{}":{})", name, sqs::to_json({sqs::Node::Kind::String, {}, text}));
}

}  // namespace

SqsTraffic::SqsTraffic(const Options& options, std::string queue, Tally& tally, Progress& progress)
    : options_(&options),
      queue_(std::move(queue)),
      tally_(&tally),
      progress_(&progress),
      checker_({queue_}, options.publishers, options.consumers),
      filler_(encode_base64(Payload(options.size).blank())
                  .substr(sqs_size_min, options.size - sqs_size_min)) {}

Result<void> SqsTraffic::set_up() {
  while (senders_.size() + receivers_.size() < options_->publishers + options_->consumers) {
    auto connection = SqsConnection::open(options_->url, options_->timeout(), document_);
    if (!connection) return connection.error();
    if (senders_.size() < options_->publishers) {
      senders_.push_back({std::move(*connection)});
    } else {
      receivers_.push_back({std::move(*connection)});
    }
  }
  SqsConnection& connection = senders_.front().connection;
  const Result<sqs::Node> created =
      connection.call("CreateQueue", fmt::format("{{{}}}", json_member("QueueName", queue_)));
  if (!created) return created.error();
  queue_parameter_ = json_member("QueueUrl", created->text_of("QueueUrl"));
  const Result<sqs::Node> counted = connection.call(
      "GetQueueAttributes",
      fmt::format(R"({{{},"AttributeNames":["ApproximateNumberOfMessages"]}})", queue_parameter_));
  if (!counted) return counted.error();
  for (const sqs::Node& count : counted->children_of("Attributes")) {
    if (count.text != "0") return Failure{"the queue already holds messages; name another"};
  }
  return {};
}

Result<void> SqsTraffic::run() {
  Instant now = client::read_clock();
  progress_->start(now);
  for (std::uint32_t index = 0; index < senders_.size(); ++index) {
    senders_[index].schedule = Schedule(*options_, index, now);
  }
  for (Receiver& receiver : receivers_) KOINE_TRY(ask_for_messages(receiver));

  Instant moved_at = now;
  std::uint64_t events_seen = 0;
  while (!is_done(now)) {
    KOINE_TRY(wait(std::min(moved_at + options_->timeout(), progress_->due())));
    const bool was_owed_nothing = tally_->owed() == 0 && tally_->published == tally_->confirmed();
    for (std::size_t index = 0; index < senders_.size(); ++index) {
      KOINE_TRY(serve(senders_[index], sockets_[index].revents != 0));
    }
    for (std::size_t index = 0; index < receivers_.size(); ++index) {
      if (sockets_[senders_.size() + index].revents != 0) KOINE_TRY(serve(index));
    }
    now = client::read_clock();
    const std::uint64_t events = tally_->confirmed() + tally_->delivered;
    const bool is_idle =
        was_owed_nothing && std::ranges::none_of(receivers_, &Receiver::is_deleting);
    if (std::exchange(events_seen, events) != events || is_idle) moved_at = now;
    if (now - moved_at >= options_->timeout()) {
      return Failure{fmt::format("loss or stall: {} messages are missing, and none came for {:g} s",
                                 client::grouped(tally_->owed()), options_->timeout_seconds)};
    }
    if (now >= progress_->due()) progress_->show(now, *tally_, std::nullopt);
  }
  return checker_.check_no_gaps();
}

Result<void> SqsTraffic::delete_queue(Duration timeout) {
  receivers_.clear();
  auto connection = SqsConnection::open(options_->url, timeout, document_);
  if (!connection) return connection.error();
  KOINE_TRY(connection->call("DeleteQueue", fmt::format("{{{}}}", queue_parameter_)));
  return {};
}

Result<void> SqsTraffic::wait(Instant deadline) {
  const Instant now = client::read_clock();
  sockets_.clear();
  for (const Sender& sender : senders_) {
    sockets_.push_back(sender.connection.interest());
    if (sender.connection.is_busy()) continue;
    if (!sender.schedule.is_over(now)) {
      deadline = std::min(
          {deadline, sender.schedule.end(), has_room() ? sender.schedule.next_due(now) : never});
    }
  }
  for (const Receiver& receiver : receivers_) sockets_.push_back(receiver.connection.interest());
  // The schedule may have ended since the loop last looked.
  return client::wait_for(sockets_, is_done(now) ? Duration() : deadline - now);
}

Result<void> SqsTraffic::serve(Sender& sender, bool has_event) {
  if (has_event) {
    const Result<std::optional<sqs::Node>> answer = sender.connection.advance();
    if (!answer) return answer.error();
    if (!*answer) return {};
    if ((*answer)->children_of("Successful").size() != sender.unconfirmed.size()) {
      return Failure{"protocol error: the answer to a batch does not name all its messages"};
    }
    const Instant now = client::read_clock();
    for (const Instant due : sender.unconfirmed) tally_->confirm_latency.record(now - due);
    sender.unconfirmed.clear();
  }
  if (sender.connection.is_busy() || !has_room()) return {};
  return send_batch(sender);
}

Result<void> SqsTraffic::send_batch(Sender& sender) {
  const Instant now = client::read_clock();
  const auto index = static_cast<std::uint32_t>(&sender - senders_.data());
  const std::size_t count_max = std::min(sqs_batch_count_max, sqs_size_max / options_->size);
  while (sender.unconfirmed.size() < count_max && !sender.schedule.is_over(now) &&
         sender.schedule.next_due(now) <= now) {
    begin_entry(sender.unconfirmed.size());
    const Instant due = sender.unconfirmed.emplace_back(sender.schedule.next_due(now));
    sender.schedule.advance();
    std::array<char, Stamp::size> stamp{};
    Payload::write_stamp(stamp.data(), {index, sender.next_sequence++, due});
    parameters_.append(R"("MessageBody":")");
    parameters_.append(encode_base64({stamp.data(), stamp.size()}));
    parameters_.append(filler_);
    parameters_.append(R"("})");
  }
  if (sender.unconfirmed.empty()) return {};
  parameters_.append("]}");
  tally_->published += sender.unconfirmed.size();
  tally_->expected += sender.unconfirmed.size();
  return sender.connection.request("SendMessageBatch", parameters_.view());
}

Result<void> SqsTraffic::serve(std::size_t index) {
  Receiver& receiver = receivers_[index];
  const Result<std::optional<sqs::Node>> answer = receiver.connection.advance();
  if (!answer) return answer.error();
  if (!*answer) return {};
  const std::span<const sqs::Node> messages = (*answer)->children_of("Messages");
  receiver.is_deleting = !messages.empty();
  if (messages.empty()) return ask_for_messages(receiver);
  const Instant now = client::read_clock();
  for (std::size_t number = 0; number < messages.size(); ++number) {
    KOINE_TRY(check(index, messages[number].text_of("Body"), now));
    begin_entry(number);
    parameters_.append(R"("ReceiptHandle":)");
    sqs::append_json_string(parameters_, messages[number].text_of("ReceiptHandle"));
    parameters_.put('}');
  }
  parameters_.append("]}");
  return receiver.connection.request("DeleteMessageBatch", parameters_.view());
}

Result<void> SqsTraffic::ask_for_messages(Receiver& receiver) {
  return receiver.connection.request(
      "ReceiveMessage", fmt::format(R"({{{},"MaxNumberOfMessages":{},"WaitTimeSeconds":20}})",
                                    queue_parameter_, sqs_batch_count_max));
}

Result<void> SqsTraffic::check(std::size_t receiver, std::string_view body, Instant now) {
  const std::optional<Stamp> stamp =
      body.size() == options_->size && body.ends_with(filler_)
          ? stamps_.verify(decode_base64(body.substr(0, sqs_size_min)).value_or(""))
          : std::nullopt;
  if (!stamp) return Failure{"damaged body: a message is not what was sent"};
  KOINE_TRY(checker_.record(receiver, 0, *stamp));
  if (tally_->owed() == 0) return Failure{"stray message: more came than were sent"};
  ++tally_->delivered;
  tally_->delivery_latency.record(now - stamp->sent_at);
  return {};
}

void SqsTraffic::begin_entry(std::size_t number) {
  if (number == 0) {
    parameters_.clear();
    parameters_.append(fmt::format(R"({{{},"Entries":[)", queue_parameter_));
  }
  parameters_.append(number == 0 ? R"({"Id":")" : R"(,{"Id":")");
  parameters_.append(std::to_string(number));
  parameters_.append(R"(",)");
}

bool SqsTraffic::is_done(Instant now) const {
  return tally_->owed() == 0 && std::ranges::none_of(receivers_, &Receiver::is_deleting) &&
         std::ranges::all_of(senders_, [now](const Sender& sender) {
           return sender.schedule.is_over(now) && !sender.connection.is_busy();
         });
}

}  // namespace koine::bench
