#include "tools/operate/context.h"

#include <unistd.h>

#include "tools/client/terminal.h"
#include "tools/operate/commands.h"

namespace koine::operate {

Result<void> Context::report(const Json& json, std::string_view text) const {
  return wants_json ? client::write_out(ascii_json(json, 2) + '\n') : client::write_out(text);
}

Result<void> Context::tell(const Json& json, std::string_view sentence) const {
  return report(json, screen.paragraph(sentence));
}

Result<void> run(const Server& server, bool wants_json, const Action& action) try {
  Result<Api> api = Api::create(server);
  KOINE_TRY(api);
  Context context{std::move(*api), Screen::of(STDOUT_FILENO), wants_json};
  return action(context);
} catch (const Json::exception& error) {
  return Failure{fmt::format("{} does not answer as this version of Koine's HTTP API does: {}",
                             server.http.url, error.what())};
}

}  // namespace koine::operate
