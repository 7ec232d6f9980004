#include "cli/manual.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "base/version.h"
#include "cli/listed.h"

namespace koine::cli {
namespace {

constexpr const char* manual_opening = R"(.SH NAME
koine \- one message broker for the clients of many
.SH SYNOPSIS
.B koine
.I command
.RI [ options ]
.SH DESCRIPTION
The unmodified clients of RabbitMQ, Artemis, Service Bus, SQS, Redis, Kafka, Pulsar and BlazingMQ
connect to
.BR "koine serve" .
A message that comes in by one protocol can leave by any other, and nothing is confirmed before it
is on disk.
The other commands are clients, an operator's tools, and tools for a stopped broker's data.
.SH COMMANDS
)";

constexpr const char* manual_closing = R"(.SH EXIT STATUS
0 when done, 1 after a failure, and 2 after wrong usage.
.SH ENVIRONMENT
.TP
.BR KOINE_SERVER ", " KOINE_USER
The defaults of \fB\-\-server\fR and \fB\-\-user\fR, in the commands for a running broker.
.SH FILES
.TP
.I /etc/koine/koine.toml
The settings of the Debian package's service.
.TP
.I /var/lib/koine
Its data.
.TP
.I /usr/share/doc/koine/docs
The full manual, in Markdown.
)";

/// As one line of text that roff takes no part of for a request.
std::string as_roff(std::string_view text) {
  std::string line = "\\&";
  for (const char character : text) {
    switch (character) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '^': line += "\\(ha"; break;
      case '`': line += "\\(ga"; break;
      case '\n': line += ' '; break;
      default: line += character;
    }
  }
  return line;
}

void print_manual_entry(const CLI::Option& option) {
  const bool is_named = option.nonpositional();
  const bool has_value = is_named && option.get_items_expected_max() > 0;
  const std::string type = option.get_type_name().substr(0, option.get_type_name().find(":{"));
  fmt::print(".TP\n\\f{}{}\\fR", is_named ? 'B' : 'I', as_roff(option.get_name(!is_named, true)));
  if (has_value) fmt::print(" \\fI{}\\fR", as_roff(type.empty() ? "VALUE" : type));
  fmt::print("\n{}", as_roff(option.get_description()));
  if (!option.get_default_str().empty())
    fmt::print(" (default: {})", as_roff(option.get_default_str()));
  fmt::print("{}\n", option.get_required() ? " (required)" : "");
}

void print_manual_entries(const CLI::App& parent, const std::string& path) {
  for (const CLI::App* command : listed_commands(parent)) {
    const std::string name = fmt::format("{} {}", path, command->get_name());
    fmt::print(".SS {}\n{}\n", as_roff(name), as_roff(command->get_description()));
    // A family's options are listed with each of its members.
    if (listed_commands(*command).empty()) {
      for (const CLI::Option* option : listed_options(*command)) {
        if (option != command->get_help_ptr()) print_manual_entry(*option);
      }
    }
    if (!command->get_footer().empty()) fmt::print(".PP\n{}\n", as_roff(command->get_footer()));
    print_manual_entries(*command, name);
  }
}

}  // namespace

Command add_manual(CLI::App& app) {
  return {app.add_subcommand("manual")->group(""), [&app] {
            fmt::print(".TH KOINE 1 \"\" \"Koine {}\"\n.nh\n.ad l\n{}", version(), manual_opening);
            print_manual_entries(app, "koine");
            fmt::print("{}", manual_closing);
            return ExitCode::Done;
          }};
}

}  // namespace koine::cli
