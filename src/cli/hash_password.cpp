#include "cli/hash_password.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <cstdio>

#include "access/password.h"
#include "tools/client/terminal.h"

namespace koine::cli {
namespace {

Result<std::string> hash_input() {
  const Result<std::string> password = client::read_password();
  KOINE_TRY(password);
  return hash_password(*password);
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
