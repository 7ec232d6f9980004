#include "sdk/redis/client.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk::redis {
namespace {

constexpr std::uint16_t default_port = 6379;
constexpr std::size_t batch_size_max = mebibyte;
/// A reservation may be answered with two copies of the message.
constexpr std::size_t answer_size_max = 2 * parcel_size_max + mebibyte;
constexpr std::size_t server_error_size_max = 300;

/// A server that is starting, busy, or no longer the primary.
bool is_passing(std::string_view error) {
  static constexpr std::array codes{"LOADING ",  "READONLY ",   "BUSY ",
                                    "TRYAGAIN ", "MASTERDOWN ", "CLUSTERDOWN ",
                                    "MISCONF ",  "NOREPLICAS ", "ERR max number of clients",
                                    "UNBLOCKED "};
  return std::ranges::any_of(codes, [error](std::string_view code) {
    // Before version 7, a script's error has the code in its middle.
    return error.starts_with(code) ||
           error.find(fmt::format(" -{}", code)) != std::string_view::npos;
  });
}

void add_text(Answer& answer, const redisReply& reply) {
  if (reply.type == REDIS_REPLY_STRING || reply.type == REDIS_REPLY_STATUS)
    answer.texts.emplace_back(reply.str, reply.len);
}

Outcome<Answer> answer_of(const redisReply& reply, const Endpoint& server) {
  if (reply.type == REDIS_REPLY_ERROR) {
    const std::string_view error(reply.str, reply.len);
    if (error.ends_with("invalid bulk length"))
      return refused("the message is too large for {}", server.text());
    return Fault{is_passing(error) ? Fault::Kind::Lost : Fault::Kind::Refused,
                 fmt::format("{} answered: {}", server.text(),
                             printable(shortened(error, server_error_size_max)))};
  }
  Answer answer{.number = reply.integer};
  add_text(answer, reply);
  for (const redisReply* element : std::span(reply.element, reply.elements))
    add_text(answer, *element);
  return answer;
}

void append_command(Buffer& output, const Command& command) {
  std::vector<const char*> words;
  std::vector<std::size_t> sizes;
  for (const std::string& word : command) {
    words.push_back(word.data());
    sizes.push_back(word.size());
  }
  char* formatted = nullptr;
  const auto size = redisFormatCommandArgv(&formatted, static_cast<int>(words.size()), words.data(),
                                           sizes.data());
  if (size < 0) throw std::bad_alloc();
  const std::unique_ptr<char, void (*)(char*)> owner(formatted, redisFreeCommand);
  output.append({formatted, static_cast<std::size_t>(size)});
}

}  // namespace

Command script(const char* text, Command keys, Command arguments) {
  Command command{"EVAL", text, std::to_string(keys.size())};
  std::ranges::move(keys, std::back_inserter(command));
  std::ranges::move(arguments, std::back_inserter(command));
  return command;
}

Outcome<Client> Client::open(const Url& url) {
  const auto database = parse_integer<std::uint32_t>(url.path.empty() ? "0" : url.path);
  if (!database) return refused("the path of a redis:// URL is a database's number, as in /0");
  Outcome<Stream> stream = Stream::connect(url.first_endpoint(default_port), url);
  KOINE_TRY(stream);
  Client client(std::move(*stream), url.timeout);
  KOINE_TRY(client.log_in(url));
  // Either shows at once that a login is missing. Some proxies have no SELECT.
  KOINE_TRY(
      client.call(*database == 0 ? Command{"PING"} : Command{"SELECT", std::to_string(*database)}));
  return client;
}

Client::Client(Stream stream, Millis timeout)
    : stream_(std::move(stream)), timeout_(timeout), reader_(redisReaderCreate(), redisReaderFree) {
  if (!reader_) throw std::bad_alloc();
}

Outcome<void> Client::log_in(const Url& url) {
  const std::string user = url.user.value_or("");
  const std::string password = url.password.value_or("");
  if (user.empty() && password.empty()) return {};
  const Outcome<Answer> answer =
      call(user.empty() ? Command{"AUTH", password} : Command{"AUTH", user, password});
  if (answer) return {};
  if (answer.error().kind == Fault::Kind::Lost) return answer.error();
  // Not in the server's words: one that has no AUTH repeats the arguments.
  return refused("{} refused the login of {}", stream_.endpoint().text(),
                 in_quotes(user.empty() ? "default" : user));
}

Outcome<std::vector<Answer>> Client::call_all(std::span<const Command> commands,
                                              Millis blocks_for) {
  std::vector<Answer> answers;
  while (answers.size() < commands.size()) {
    const Outcome<std::size_t> count = write_some(commands.subspan(answers.size()));
    KOINE_TRY(count);
    std::optional<Fault> refusal;
    for (std::size_t i = 0; i < *count; ++i) {
      Outcome<Answer> answer = read_answer(instant_now() + blocks_for + timeout_);
      if (answer)
        answers.push_back(std::move(*answer));
      else if (answer.error().kind == Fault::Kind::Lost)
        return answer.error();
      else if (!refusal)
        refusal = answer.error();
    }
    if (refusal) return *refusal;
  }
  return answers;
}

Outcome<Answer> Client::call(const Command& command, Millis blocks_for) {
  Outcome<std::vector<Answer>> answers = call_all({&command, 1}, blocks_for);
  KOINE_TRY(answers);
  return std::move(answers->front());
}

Outcome<std::size_t> Client::write_some(std::span<const Command> commands) {
  Buffer output;
  std::size_t count = 0;
  while (count < commands.size() && output.size() < batch_size_max)
    append_command(output, commands[count++]);
  KOINE_TRY(stream_.write(output.view()));
  return count;
}

Outcome<Answer> Client::read_answer(Instant deadline) {
  for (std::size_t size = 0; size <= answer_size_max;) {
    void* parsed = nullptr;
    if (redisReaderGetReply(reader_.get(), &parsed) != REDIS_OK) {
      return lost("{} does not speak Redis: {}", stream_.endpoint().text(),
                  static_cast<const char*>(reader_->errstr));
    }
    if (parsed != nullptr) {
      const std::unique_ptr<void, void (*)(void*)> owner(parsed, freeReplyObject);
      return answer_of(*static_cast<const redisReply*>(parsed), stream_.endpoint());
    }
    input_.clear();
    KOINE_TRY(stream_.read_by(input_, deadline));
    size += input_.size();
    redisReaderFeed(reader_.get(), input_.data(), input_.size());
  }
  return lost("{} sent an answer of more than {} MiB", stream_.endpoint().text(),
              answer_size_max / mebibyte);
}

}  // namespace koine::sdk::redis
