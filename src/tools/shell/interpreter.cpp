#include "tools/shell/interpreter.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/ambient.h"
#include "tools/shell/signals.h"
#include "tools/shell/waiting.h"

namespace koine::shell {

Interpreter::Interpreter(const Options& options, Log& log)
    : options_(options),
      log_(log),
      session_(options.broker, options.timeout, log,
               {.on_message = std::bind_front(&Interpreter::on_message, this),
                .on_event = std::bind_front(&Interpreter::on_event, this),
                .on_turn = std::bind_front(&Interpreter::announce_events, this),
                .on_released = [this](const Queue& queue) { inboxes_.erase(queue.number); }}) {}

Result<void> Interpreter::run(Console& console) {
  const Console::Hooks hooks{
      .await_input = [this] { return session_.turn(never, STDIN_FILENO); },
      .complete = [this](std::string_view typed) { return complete(typed, open_uris()); }};
  while (true) {
    const Result<std::optional<std::string>> line = console.read_line(hooks);
    if (line && !*line) break;
    const Result<Command> command = line ? parse_command(**line) : line.error();
    if (command && command->verb == Verb::Quit) break;
    // A script's lines are all there at once, and the broker must be heard between them.
    session_.turn({});
    const Result<void> executed = command ? execute(*command) : command.error();
    if (take_signal(SIGINT)) console.print("\n");
    if (!executed) log_.error(executed.error().message);
  }
  leave(session_);
  if (!started_) return Failure{started_.description};
  return session_.check_posts();
}

Result<void> Interpreter::execute(const Command& command) {
  switch (command.verb) {
    case Verb::Start: start(command); return {};
    case Verb::Stop: stop(command); return {};
    case Verb::Open: return open(command);
    case Verb::Configure: return configure(command);
    case Verb::Close: return close(command);
    case Verb::Post: return post(command);
    case Verb::List: return list(command);
    case Verb::Confirm: return confirm(command);
    case Verb::BatchPost: return batch_post(command);
    case Verb::LoadPost: return load_post(command);
    case Verb::Help: return help(command);
    case Verb::Nothing:
    case Verb::Quit: return {};
  }
  KOINE_UNREACHABLE();
}

Result<void> Interpreter::help(const Command& command) {
  const VerbEntry* const entry = find_verb(command.help_topic);
  if (entry && !entry->summary.empty()) {
    log_.write(Severity::Info, fmt::format("{}: {}", entry->name, entry->summary), explain(*entry));
  } else if (entry || command.help_topic.empty()) {
    log_.write(Severity::Info, "Commands:", overview());
  } else {
    return Failure{fmt::format("Unknown command: {}", command.help_topic)};
  }
  return {};
}

void Interpreter::start(const Command& command) {
  await_connection();
  log_.info("--> Starting session: " + describe(command));
  perform(command, std::bind_front(&Session::start, &session_), [this](const Outcome& outcome) {
    if (outcome.code != Code::NotReady) started_ = outcome;
    print_result("start(5.0)", outcome);
  });
}

void Interpreter::stop(const Command& command) {
  log_.info("--> Stopping session: " + describe(command));
  wait_until(session_, [this] { return !session_.awaits_answers(); }, connect_timeout);
  perform(command, std::bind_front(&Session::stop, &session_),
          [this](const Outcome&) { log_.info("<-- session.stop()"); });
}

Result<void> Interpreter::open(const Command& command) {
  const Result<bmq::Uri> uri = read_uri(command.uri);
  if (!uri) return uri.error();
  const Result<QueueFlags> flags = parse_flags(command.flags);
  if (!flags) return flags.error();
  KOINE_TRY(check_subscriptions(command.reading.subscriptions));
  await_connection();
  log_.info("--> Opening queue: " + describe(command));
  const auto queue =
      std::make_shared<Queue>(Queue{*uri, *flags, command.reading, ++last_queue_number_});
  perform_on_queue("open", command, queue, std::bind_front(&Session::open, &session_, queue));
  return {};
}

Result<void> Interpreter::configure(const Command& command) {
  const Result<QueuePointer> queue = find_queue(command);
  if (!queue) return queue.error();
  KOINE_TRY(check_subscriptions(command.reading.subscriptions));
  log_.info("--> Configuring queue: " + describe(command));
  perform_on_queue("configure", command, *queue,
                   std::bind_front(&Session::configure, &session_, *queue, command.reading));
  return {};
}

Result<void> Interpreter::close(const Command& command) {
  const Result<QueuePointer> queue = find_queue(command);
  if (!queue) return queue.error();
  log_.info("--> Closing queue: " + describe(command));
  perform_on_queue("close", command, *queue, std::bind_front(&Session::close, &session_, *queue));
  return {};
}

void Interpreter::perform(const Command& command, const Operation& operation, Done done) {
  if (command.async) {
    operation(std::move(done));
  } else {
    await(session_, operation, std::move(done));
  }
}

void Interpreter::perform_on_queue(std::string_view name, const Command& command,
                                   const QueuePointer& queue, const Operation& operation) {
  const std::string call = fmt::format("{}Queue{}()", name, command.async ? "Async" : "Sync");
  perform(command, operation, [this, call, queue](const Outcome& outcome) {
    changed_at_ = instant_now();
    const std::string why =
        outcome ? "" : fmt::format(" errorDescription = \"{}\"", outcome.description);
    log_.write(outcome ? Severity::Info : Severity::Error,
               fmt::format("<-- session.{} => {} ([ queueId = {} result = \"{}\"{} ])", call,
                           outcome.name(), queue->label(), outcome.result(), why));
  });
}

void Interpreter::print_result(std::string_view call, const Outcome& outcome) {
  if (!outcome) log_.error(outcome.description);
  log_.write(outcome ? Severity::Info : Severity::Error,
             fmt::format("<-- session.{} => {}", call, outcome.result()));
}

void Interpreter::await_connection() {
  const auto is_steady = [this] {
    return session_.state() == Session::State::Ready || session_.state() == Session::State::Stopped;
  };
  wait_until(session_, is_steady, std::min(connect_timeout, options_.timeout));
}

Result<QueuePointer> Interpreter::find_queue(const Command& command) {
  const Result<bmq::Uri> uri = read_uri(command.uri);
  if (!uri) return uri.error();
  await_connection();
  QueuePointer queue = session_.find(*uri);
  if (queue) {
    wait_until(session_, [&] { return queue->phase != Queue::Phase::Opening; }, connect_timeout);
    if (queue->phase == Queue::Phase::Open) return queue;
  }
  return Failure{fmt::format("unknown queue '{}': open it first", command.uri)};
}

std::vector<std::string> Interpreter::open_uris() const {
  std::vector<std::string> uris;
  for (const QueuePointer& queue : session_.queues()) uris.push_back(queue->uri.text());
  return uris;
}

}  // namespace koine::shell
