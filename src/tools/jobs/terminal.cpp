#include "tools/jobs/terminal.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "tools/client/units.h"

namespace koine::jobs {

Result<void> write_out(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return {};
  return Failure{
      fmt::format("cannot write to standard output: {}", std::generic_category().message(errno))};
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string count_of_messages(std::size_t count) {
  return fmt::format("{} message{}", client::grouped(count), count == 1 ? "" : "s");
}

}  // namespace koine::jobs
