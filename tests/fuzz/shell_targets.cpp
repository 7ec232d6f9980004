#include <algorithm>

#include "base/text.h"
#include "fuzz/target.h"
#include "tools/shell/dump_file.h"
#include "tools/shell/help.h"

namespace koine::fuzz {
namespace {

void fuzz_shell_line(ByteView input) {
  const std::string shown = printable(input);
  KOINE_CHECK(printable(shown) == shown);
  KOINE_CHECK(std::ranges::none_of(shown, [](unsigned char byte) { return byte < ' '; }));
  std::ignore = shell::complete(input, {});
  std::ignore = shell::parse_dump(input);

  Result<shell::Command> command = shell::parse_command(input);
  if (!command) return;
  // What was understood can be written down and understood again.
  shell::Command again{.verb = command->verb};
  KOINE_CHECK(shell::assign_object(arguments_of(again), to_json(arguments_of(*command))));
  KOINE_CHECK(shell::describe(again) == shell::describe(*command));
}

}  // namespace

std::vector<Target> shell_targets() {
  return {{"shell_lines",
           fuzz_shell_line,
           {R"(> open uri="bmq://d/q" flags=read subscriptions=[{"expression": "x > 0"}])",
            R"(post payload=["a\"]"] messageProperties=[{"name":"x","value":"1","type":"E_INT"}])",
            "batch-post uri = bmq://d/q eventsCount=3 postInterval=0\r",
            "Application Data:\n\n     0:   616C6963 65     |alice|\n"}}};
}

}  // namespace koine::fuzz
