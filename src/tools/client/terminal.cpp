#include "tools/client/terminal.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/utf8.h"
#include "tools/client/units.h"

namespace koine::client {
namespace {

constexpr std::size_t password_size_max = 1024;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

std::string read_secret_input(const char* prompt) {
  if (isatty(STDIN_FILENO) != 0) {
    const char* typed = getpass(prompt);
    return typed != nullptr ? typed : "";
  }
  // Room for a line ending, and for one byte that shows the input to be too long.
  std::string input(byte_order_mark.size() + password_size_max + 3, 0);
  input.resize(std::fread(input.data(), 1, input.size(), stdin));
  if (input.starts_with(byte_order_mark)) input.erase(0, byte_order_mark.size());
  return input;
}

}  // namespace

Result<void> write_out(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return {};
  return Failure{
      fmt::format("cannot write to standard output: {}", std::generic_category().message(errno))};
}

Result<std::string> read_password(const char* prompt) {
  std::string password = read_secret_input(prompt);
  if (password.ends_with('\n')) password.pop_back();
  if (password.ends_with('\r')) password.pop_back();
  if (password.size() > password_size_max || !is_utf8(password) ||
      password.find_first_of(std::string_view("\n\0", 2)) != std::string::npos) {
    return Failure{fmt::format("the password must be one line of UTF-8, of at most {} bytes",
                               password_size_max)};
  }
  return password;
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string count_of_messages(std::size_t count) {
  return fmt::format("{} message{}", grouped(count), count == 1 ? "" : "s");
}

}  // namespace koine::client
