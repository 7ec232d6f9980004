#include <fmt/core.h>
#include <strings.h>

#include "base/ambient.h"
#include "base/text_file.h"
#include "tools/shell/dump_file.h"
#include "tools/shell/interpreter.h"
#include "tools/shell/poster.h"
#include "tools/shell/signals.h"
#include "tools/shell/text.h"
#include "tools/shell/waiting.h"

namespace koine::shell {
namespace {

constexpr std::size_t listed_size_max = 32;
/// No limit of the broker's bounds what a broadcast sends.
constexpr std::size_t broadcasts_kept_max = 10'000;
constexpr std::size_t dump_size_max = 512 * mebibyte;
/// A new reader's first messages may have to come from disk, which no round trip waits for.
constexpr Duration disk_allowance = Millis(50);

Result<bmq::Compression> compression_named(const std::string& name) {
  if (::strcasecmp(name.c_str(), "none") == 0) return bmq::Compression::None;
  if (::strcasecmp(name.c_str(), "zlib") == 0) return bmq::Compression::Zlib;
  return Failure{fmt::format("'{}' is not a valid compression type: use none or zlib", name)};
}

Failure cannot_pack(std::string_view why) {
  return {fmt::format("Failed to pack message. rc: {}", why)};
}

}  // namespace

Result<void> Interpreter::post(const Command& command) {
  const Result<QueuePointer> queue = find_writer(command);
  if (!queue) return queue.error();
  if (command.payload.empty()) return Failure{"'payload' is mandatory"};
  const Result<bmq::Compression> compression = compression_named(command.compression);
  if (!compression) return compression.error();
  const Result<std::string> properties = encode_properties(command.properties);
  if (!properties) return properties.error();
  log_.info("--> Posting message: " + describe(command));
  std::vector<Outgoing> messages;
  messages.reserve(command.payload.size());
  for (const std::string& payload : command.payload) {
    messages.push_back({payload, *properties, *compression});
  }
  return send(**queue, messages);
}

Result<void> Interpreter::batch_post(const Command& command) {
  const Result<QueuePointer> queue = find_writer(command);
  if (!queue) return queue.error();
  Result<Poster> poster =
      Poster::create({.pace = command.pace, .counter_name = command.counter_name}, *queue);
  if (!poster) return poster.error();
  log_.info("--> Posting messages: " + describe(command));
  in_batch_ = true;
  while (wait_until(session_, [this] { return session_.can_post(); }, options_.timeout)) {
    if (interrupted() || !poster->post_due(session_) || poster->is_done()) break;
    session_.turn(poster->due(session_));
  }
  flush();
  in_batch_ = false;
  if (!poster->is_done()) {
    return Failure{fmt::format("Stopped after {} messages", poster->totals().messages)};
  }
  log_.info("All messages have been posted");
  return {};
}

Result<void> Interpreter::load_post(const Command& command) {
  if (!command.uri.empty() && command.file.empty()) return Failure{"'file' is mandatory"};
  const Result<QueuePointer> queue = find_writer(command);
  if (!queue) return queue.error();
  log_.info("--> Loading and posting message: " + describe(command));
  const Result<std::string> text = read_text_file(command.file, dump_size_max);
  const Result<DumpedMessage> message = text ? parse_dump(*text) : text.error();
  if (!message) return Failure{"Failed to load message from file: " + message.error().message};
  const Outgoing outgoing{message->payload, message->properties};
  return send(**queue, {&outgoing, 1});
}

Result<void> Interpreter::send(const Queue& queue, std::span<const Outgoing> messages) {
  std::int64_t size = 0;
  for (const Outgoing& message : messages) {
    if (message.payload.empty()) return cannot_pack("PAYLOAD_EMPTY");
    if (std::ssize(message.payload) > posted_size_max) return cannot_pack("PAYLOAD_TOO_BIG");
    size += std::ssize(message.payload) + std::ssize(message.properties);
  }
  if (size > posted_size_max) return cannot_pack("EVENT_TOO_BIG");
  const auto is_free = [this] {
    return session_.can_post() || session_.state() != Session::State::Ready;
  };
  const Outcome outcome = wait_until(session_, is_free, options_.timeout)
                              ? session_.post(queue, messages)
                              : Outcome{Code::Timeout, "the broker is not taking messages"};
  flush();
  print_result("post()", outcome);
  return {};
}

Result<void> Interpreter::list(const Command& command) {
  QueuePointer only;
  if (!command.uri.empty()) {
    const Result<QueuePointer> queue = find_queue(command);
    if (!queue) return queue.error();
    only = *queue;
  }
  receive_all();
  std::vector<std::string> lines;
  for (const QueuePointer& queue : session_.queues()) {
    if (only && queue != only) continue;
    const std::string label = queue->label();
    for (const Held& held : inboxes_[queue->number].items()) {
      lines.push_back(fmt::format("  #{:>3}  [{}] Queue: '{}' = {}", lines.size() + 1,
                                  bmq::to_hex(held.guid), label, held.content));
    }
  }
  log_.write(Severity::Info, fmt::format("Unconfirmed message listing: {} messages", lines.size()),
             lines);
  return {};
}

Result<void> Interpreter::confirm(const Command& command) {
  if (command.guid.empty()) return Failure{"'guid' is mandatory"};
  const Result<QueuePointer> found = find_queue(command);
  if (!found) return found.error();
  const Queue& queue = **found;
  const std::optional<bmq::Guid> named = bmq::parse_guid(command.guid);
  if (!named || !inboxes_[queue.number].contains(*named)) receive_all();
  Inbox& inbox = inboxes_[queue.number];
  const Result<std::vector<bmq::Guid>> guids = select_messages(inbox, command.guid);
  if (!guids) return guids.error();
  if (guids->empty()) log_.info("No messages to confirm");
  std::vector<Outcome> outcomes;
  for (const bmq::Guid& guid : *guids) {
    outcomes.push_back(session_.confirm(queue, guid));
    inbox.take(guid);
  }
  flush();
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    log_.info("--> Confirming message with GUID " + bmq::to_hex((*guids)[index]));
    print_result("confirmMessage()", outcomes[index]);
  }
  return {};
}

Result<QueuePointer> Interpreter::find_writer(const Command& command) {
  Result<QueuePointer> queue = find_queue(command);
  if (!queue || (*queue)->flags.write) return queue;
  return cannot_pack("QUEUE_READONLY; open the queue with the flag write");
}

void Interpreter::receive_all() {
  await_connection();
  wait_until(session_, [this] { return !session_.awaits_answers(); }, connect_timeout);
  wait_until(session_, [] { return false; }, changed_at_ + disk_allowance - instant_now());
  catch_up(session_, options_.timeout);
}

void Interpreter::flush() {
  wait_until(session_, [this] { return !session_.has_output(); }, options_.timeout);
}

void Interpreter::on_message(const Queue& queue, const bmq::Guid& guid,
                             const bmq::Content& content) {
  if (options_.confirm) {
    session_.confirm(queue, guid);
    return;
  }
  Inbox& inbox = inboxes_[queue.number];
  inbox.add({guid, describe_content(content.payload, content.properties, listed_size_max)});
  if (queue.is_broadcast && inbox.items().size() > broadcasts_kept_max) {
    inbox.take(inbox.items().front().guid);
  }
}

void Interpreter::on_event(const bmq::Event& event, std::size_t count) {
  if (!in_batch_) unannounced_[event.type == bmq::EventType::Push ? "PUSH" : "ACK"] += count;
}

void Interpreter::announce_events() {
  for (const auto& [type, count] : std::exchange(unannounced_, {})) {
    log_.info(fmt::format("==> EVENT received: [ type = {} messages = {} ]", type, count));
  }
}

}  // namespace koine::shell
