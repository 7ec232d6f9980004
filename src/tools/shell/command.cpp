#include "tools/shell/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tools/shell/text.h"

namespace koine::shell {
namespace {

constexpr std::size_t echo_size_max = 512;

constexpr std::array<VerbEntry, 15> verb_table{{
    {"start", Verb::Start, "Connect to the broker"},
    {"open", Verb::Open, "Open a queue, making it if it is new",
     R"(uri=URI flags="read,write,ack")"},
    {"post", Verb::Post, "Post one message for each payload",
     R"(uri=URI payload=["hello"] messageProperties=[{"name": "x", "value": "1", "type": "E_INT"}])"},
    {"list", Verb::List, "Show the messages that are received and not confirmed"},
    {"confirm", Verb::Confirm, "Tell the broker that messages are done with",
     R"(uri=URI guid="*")"},
    {"configure", Verb::Configure, "Replace the limits, priority and subscriptions of a reader",
     R"(uri=URI subscriptions=[{"expression": "x > 0"}])"},
    {"batch-post", Verb::BatchPost, "Post generated messages at a steady rate",
     "uri=URI eventsCount=100 postRate=10 postInterval=100"},
    {"load-post", Verb::LoadPost, "Post the message in a BlazingMQ dump file",
     R"(uri=URI file="message.dump")"},
    {"close", Verb::Close, "Close a queue, giving back its unconfirmed messages", "uri=URI"},
    {"stop", Verb::Stop, "Disconnect, and forget all queues"},
    {"help", Verb::Help, "Show this list; `help open` explains one command"},
    {"quit", Verb::Quit, "Disconnect and leave; also bye, q, exit and Ctrl-D"},
    {"bye", Verb::Quit, ""},
    {"q", Verb::Quit, ""},
    {"exit", Verb::Quit, ""},
}};

std::vector<Argument> with_reading(std::vector<Argument> arguments, Reading& reading) {
  arguments.insert(
      arguments.end(),
      {{"maxUnconfirmedMessages", Bounded{&reading.messages_max, 0, count_max},
        "Deliveries pause at this many unconfirmed"},
       {"maxUnconfirmedBytes", Bounded{&reading.bytes_max, 0, count_max}, "The same, in bytes"},
       {"consumerPriority", Bounded{&reading.priority, priority_min, priority_max},
        "Only the highest readers get messages"},
       {"subscriptions", &reading.subscriptions,
        "Each has an expression, and may set the three above"}});
  return arguments;
}

std::vector<Argument> batch_arguments(const Argument& uri, Command& command) {
  Pace& pace = command.pace;
  return {uri,
          {"payload", &command.payload, "Not used, as in bmqtool"},
          {"msgSize", Bounded{&pace.message_size, 1, posted_size_max}, "Bytes in each message"},
          {"eventSize", Bounded{&pace.messages_per_event, 1, 100'000}, "Messages in each event"},
          {"eventsCount", Bounded{&pace.events, 0, INT64_MAX}, "Events in all; 0 until Ctrl-C"},
          {"postInterval", Bounded{&pace.interval_ms, 0, count_max}, "Milliseconds"},
          {"postRate", Bounded{&pace.events_per_interval, 1, count_max}, "Events in each interval"},
          {"autoIncremented", &command.counter_name, "A property that counts the messages"}};
}

/// Takes what comes before the next blank or one of `stops`, and the blanks after it.
std::string_view take_word(std::string_view& rest, std::string_view stops = "") {
  std::size_t size = 0;
  while (size < rest.size() && stops.find(rest[size]) == std::string_view::npos &&
         rest[size] != ' ' && rest[size] != '\t' && !rest.substr(size).starts_with("\u00a0")) {
    ++size;
  }
  const std::string_view word = rest.substr(0, size);
  rest = trimmed(rest.substr(size));
  return word;
}

/// Takes a string, array or object. Like bmqtool, supplies a last closer that the line lacks.
std::string take_enclosed(std::string_view& rest) {
  constexpr std::string_view no_break_space = "\u00a0";
  std::string json;
  std::string closers;
  do {
    const bool in_string = closers.ends_with('"');
    if (!in_string && rest.starts_with(no_break_space)) {
      rest.remove_prefix(no_break_space.size());
      continue;
    }
    const char first = rest.front();
    const std::string_view taken = rest.substr(0, in_string && first == '\\' ? 2 : 1);
    json += taken;
    rest.remove_prefix(taken.size());
    if (closers.ends_with(first)) {
      closers.pop_back();
    } else if (const std::size_t kind = std::string_view("\"[{").find(first);
               !in_string && kind != std::string_view::npos) {
      closers += "\"]}"[kind];
    }
  } while (!closers.empty() && !rest.empty());
  rest = trimmed(rest);
  return closers.size() == 1 ? json + closers : json;
}

Result<void> take_value(std::string_view& rest, const Argument& argument) {
  if (rest.empty()) return Failure{fmt::format("'{}' has no value", argument.name)};
  const std::string_view inside = trimmed(rest.substr(rest.starts_with('[') ? 1 : 0));
  for (const std::string_view quote : {"'", "\u2018", "\u201c", "\u201d"}) {
    if (!inside.starts_with(quote)) continue;
    return Failure{fmt::format("in '{}': write a plain \" in place of {}", argument.name, quote)};
  }
  if (rest.find_first_of("\"[{") == 0) return assign_json(argument, take_enclosed(rest));
  return assign_word(argument, take_word(rest));
}

Result<void> take_arguments(std::string_view rest, Command& command) {
  const std::vector<Argument> arguments = arguments_of(command);
  std::vector<std::string_view> given;
  while (!rest.empty()) {
    const std::string_view name = take_word(rest, "=");
    if (!rest.starts_with('=')) {
      return Failure{fmt::format("'{}' is not of the form key=value", excerpt(name, 100))};
    }
    rest = trimmed(rest.substr(1));
    const Result<const Argument*> argument = find_argument(arguments, name);
    if (!argument) return argument.error();
    if (std::ranges::count(given, name) > 0) {
      return Failure{fmt::format("'{}' is given twice", name)};
    }
    given.push_back(name);
    KOINE_TRY(take_value(rest, **argument));
  }
  return {};
}

}  // namespace

std::span<const VerbEntry> verbs() { return verb_table; }

const VerbEntry* find_verb(std::string_view name) {
  const auto* const found = std::ranges::find(verb_table, name, &VerbEntry::name);
  return found == verb_table.end() ? nullptr : found;
}

std::vector<Argument> arguments_of(Command& command) {
  const Argument uri{"uri", &command.uri, "bmq://DOMAIN/QUEUE, with ?id=APP to read a fan-out"};
  const Argument async{"async", &command.async, "Do not wait for the broker's answer"};
  switch (command.verb) {
    case Verb::Start:
    case Verb::Stop: return {async};
    case Verb::Open:
      return with_reading({uri, {"flags", &command.flags, "Any of read, write and ack"}, async},
                          command.reading);
    case Verb::Configure: return with_reading({uri, async}, command.reading);
    case Verb::Close: return {uri, async};
    case Verb::Post:
      return {uri,
              {"payload", &command.payload, "Strings, one for each message"},
              {"async", &command.async, "Makes no difference, as in bmqtool"},
              {"compressionAlgorithmType", &command.compression, "none or zlib"},
              {"messageProperties", &command.properties,
               "Each has a name, a value and a type: E_STRING, E_INT, E_INT64 or E_BOOL"}};
    case Verb::List: return {{"uri", &command.uri, "Only this queue"}};
    case Verb::Confirm:
      return {uri, {"guid", &command.guid, "A GUID; * for all; +N the oldest N; -N the newest N"}};
    case Verb::BatchPost: return batch_arguments(uri, command);
    case Verb::LoadPost: return {uri, {"file", &command.file, "The dump"}};
    case Verb::Nothing:
    case Verb::Help:
    case Verb::Quit: return {};
  }
  KOINE_UNREACHABLE();
}

Result<Command> parse_command(std::string_view line) {
  if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
    return Failure{"The input is UTF-16; save it as UTF-8"};
  }
  std::string_view rest = trimmed(line);
  // A line that was copied from a tutorial brings its prompt along.
  if (rest.starts_with('>')) rest = trimmed(rest.substr(1));
  Command command;
  if (rest.empty() || rest.starts_with('#')) return command;

  const std::string_view name = take_word(rest);
  const VerbEntry* const entry = find_verb(name);
  if (entry == nullptr) {
    return Failure{
        fmt::format("Unknown command: {} (type 'help' for the list)", excerpt(name, 100))};
  }
  command.verb = entry->verb;
  if (command.verb == Verb::Help) command.help_topic = rest;
  if (command.verb == Verb::Help || command.verb == Verb::Quit) return command;
  if (const Result<void> taken = take_arguments(rest, command); !taken) {
    return Failure{fmt::format("Unable to decode: {{{}}}: {}", excerpt(rest, echo_size_max),
                               taken.error().message)};
  }
  return command;
}

std::string describe(Command command) {
  std::string text = "[";
  for (const Argument& argument : arguments_of(command)) {
    const std::string json = to_json(argument);
    text += fmt::format(" {} = {}{}", argument.name, excerpt(json, echo_size_max),
                        json.size() > echo_size_max ? "..." : "");
  }
  return text + " ]";
}

}  // namespace koine::shell
