#pragma once

#include <hiredis/hiredis.h>

#include <memory>
#include <span>
#include <vector>

#include "sdk/net/stream.h"

namespace koine::sdk::redis {

using Command = std::vector<std::string>;

/// With its text each time, so that a server that has restarted needs no second round trip.
[[nodiscard]] Command script(const char* text, Command keys, Command arguments);

/// Nil and an empty array have neither a number nor texts.
struct Answer {
  std::int64_t number = 0;
  /// One for a string, and those of an array.
  std::vector<std::string> texts;
};

/// A connection that has logged in and chosen its database. After `Lost` it is of no further use.
class Client {
 public:
  static Outcome<Client> open(const Url& url);

  /// Sends them without waiting for each. An error from the server is the first of them, and the
  /// commands behind it may have run. `blocks_for` is how long the server is asked to wait.
  Outcome<std::vector<Answer>> call_all(std::span<const Command> commands, Millis blocks_for = {});
  Outcome<Answer> call(const Command& command, Millis blocks_for = {});

 private:
  Client(Stream stream, Millis timeout);

  Outcome<void> log_in(const Url& url);
  /// Writes as many as make one batch, and says how many that was.
  Outcome<std::size_t> write_some(std::span<const Command> commands);
  Outcome<Answer> read_answer(Instant deadline);

  Stream stream_;
  Millis timeout_;
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader_;
  Buffer input_;
};

}  // namespace koine::sdk::redis
