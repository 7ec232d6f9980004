#include "doors/redis/dispatch.h"

#include <fmt/core.h>

#include <cctype>

#include "doors/redis/admission.h"

namespace koine::redis {
namespace {

constexpr std::size_t quoted_size_max = 128;
/// What the commands of one transaction may take up, with the overhead of each word.
constexpr std::size_t queued_size_max = 64 * mebibyte;

std::string_view quotable(ByteView word, std::size_t size_max = quoted_size_max) {
  return word.substr(0, std::min(size_max, word.find('\0')));
}

Refusal unknown_command(Arguments request) {
  const Command* container = find_command(request[0]);
  if (container != nullptr && container->is_container()) {
    std::string name(container->name);
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return Refusal(
        fmt::format("ERR unknown subcommand '{}'. Try {} HELP.", quotable(request[1]), name));
  }
  std::string shown;
  for (const ByteView word : request.subspan(1)) {
    if (shown.size() >= quoted_size_max) break;
    shown += fmt::format("'{}' ", quotable(word, quoted_size_max - shown.size()));
  }
  return Refusal(fmt::format("ERR unknown command '{}', with args beginning with: {}",
                             quotable(request[0]), shown));
}

Outcome check_request(const Session& session, const Command* command, Arguments request) {
  if (command == nullptr) return unknown_command(request);
  if (!command->accepts(request.size())) return wrong_arity(command->name);
  if (!session.handle && !command->has(flag::before_login)) {
    return Refusal("NOAUTH Authentication required.");
  }
  if (session.queued && command->has(flag::no_transaction)) {
    return Refusal("ERR Command not allowed inside a transaction");
  }
  if (session.subscriptions.count() > 0 && session.protocol == resp::Protocol::Resp2 &&
      !command->has(flag::while_subscribed)) {
    return Refusal(
        fmt::format("ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT "
                    "/ RESET are allowed in this context",
                    command->name));
  }
  return {};
}

Outcome enqueue(Queued& queued, const Command& command, Arguments request, resp::Reply& reply) {
  queued.size += total_size(request) + (request.size() * sizeof(ByteView)) + sizeof(SavedRequest);
  if (queued.size > queued_size_max) return Refusal("ERR the transaction is too large");
  if (!queued.is_spoiled) queued.commands.emplace_back(&command, SavedRequest(request));
  reply.status("QUEUED");
  return {};
}

Outcome run(Call& call) {
  Session& session = call.session();
  const Command& command = call.command();
  KOINE_TRY(admit(call));
  session.replies_show_data |= (command.flags & (flag::reads | flag::writes | flag::nests)) != 0;
  const std::size_t mark = call.reply().mark();
  Outcome outcome = command.run(call);
  // A write checks before it takes anything, and EXEC before each command. Their replies are whole,
  // and may hold the only copy of a message.
  const bool checks_itself = command.has(flag::writes) || command.has(flag::nests | flag::unqueued);
  if (outcome && !checks_itself && call.reply().is_too_large()) outcome = reply_too_large();
  if (!outcome) call.reply().discard(mark);
  session.step.shown_size += call.reply().mark() - mark;
  session.step.has_written |= outcome && command.has(flag::writes);
  session.step.may_move |=
      (command.flags & (flag::reads | flag::writes)) != 0 && command.name.substr(1, 4) != "push";
  return outcome;
}

}  // namespace

bool serve(Session& session, Arguments request) {
  const Command* command = find_command(request);
  // This command may divert the connection, and what came before must have left by then.
  if (!session.handle) session.flush();
  session.take_pushes();
  resp::Reply reply(session.replies, session.protocol);
  Outcome outcome = check_request(session, command, request);
  if (outcome && (!session.queued || command->has(flag::unqueued))) {
    Call call(session, *command, request, reply, Call::Origin::Client);
    session.last_command = command;
    session.step = {};
    outcome = run(call);
    if (!outcome) session.blocker.reset();
    if (outcome.is_stall()) return false;
  } else if (session.queued) {
    if (outcome) outcome = enqueue(*session.queued, *command, request, reply);
    session.queued->is_spoiled |= !outcome;
  }
  if (!outcome) reply.error(outcome.error().text);
  if (session.handle) {
    ++session.hub->command_count;
    session.hub->key_waits.serve();
  }
  return true;
}

bool run_again(Session& session, const Command& command, Arguments request) {
  resp::Reply reply(session.replies, session.protocol);
  Call call(session, command, request, reply, Call::Origin::Client);
  session.step = {};
  const Outcome outcome = run(call);
  if (outcome.is_stall() && session.blocker.is_in_line()) return false;
  if (!outcome) reply.error(outcome.error().text);
  return !call.has_blocked();
}

Outcome run_nested(Session& session, const Command& command, Arguments request, resp::Reply& reply,
                   Call::Origin origin) {
  Call call(session, command, request, reply, origin);
  return run(call);
}

}  // namespace koine::redis
