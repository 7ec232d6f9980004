#include "cli/hash_password.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "access/password.h"

namespace koine::cli {
namespace {

constexpr std::size_t password_size_max = 1024;

std::string read_input() {
  if (isatty(STDIN_FILENO) != 0) {
    const char* typed = getpass("Password: ");
    return typed != nullptr ? typed : "";
  }
  // Room for a line ending, and for one byte that shows the input to be too long.
  std::string input(password_size_max + 3, 0);
  input.resize(std::fread(input.data(), 1, input.size(), stdin));
  return input;
}

Result<std::string> hash_input() {
  std::string password = read_input();
  if (password.ends_with('\n')) password.pop_back();
  if (password.ends_with('\r')) password.pop_back();
  if (password.size() > password_size_max ||
      password.find_first_of(std::string_view("\n\0", 2)) != std::string::npos) {
    return Failure{fmt::format("the password must be one line of UTF-8, of at most {} bytes",
                               password_size_max)};
  }
  return hash_password(password);
}

}  // namespace

Command add_hash_password(CLI::App& app) {
  CLI::App* command = app.add_subcommand(
      "hash-password", "Read a password from standard input and print its password_hash");
  return {command, [] {
            const Result<std::string> hash = hash_input();
            if (!hash) fmt::print(stderr, "koine: {}\n", hash.error().message);
            if (hash) fmt::print("{}\n", *hash);
            return hash ? ExitCode::Done : ExitCode::Failed;
          }};
}

}  // namespace koine::cli
