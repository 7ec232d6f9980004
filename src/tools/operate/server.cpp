#include "tools/operate/server.h"

#include "base/ambient.h"
#include "base/percent.h"
#include "sdk/transport/url.h"

namespace koine::operate {
namespace {

constexpr std::uint16_t usual_http_port = 15672;
/// Has room for the largest message that a broker can be told to take, in base64.
constexpr std::size_t answer_size_max = gibibyte;

Result<sdk::Url> parse_server_url(const std::string& text) {
  const bool has_scheme = text.find("://") != std::string::npos;
  sdk::Outcome<sdk::Url> url = sdk::parse_url(has_scheme ? text : "http://" + text);
  if (!url) return Failure{url.error().message};
  if ((url->scheme != "http" && url->scheme != "https") || url->hosts.size() != 1) {
    return Failure{"the server is the broker's HTTP API, as in http://127.0.0.1:15672"};
  }
  if (const auto allowed = url->allow_options({}); !allowed)
    return Failure{allowed.error().message};
  url->tls = url->tls.value_or(false) || url->scheme == "https";
  const std::uint16_t scheme_port = *url->tls ? 443 : 80;
  url->hosts = url->endpoints(has_scheme ? scheme_port : usual_http_port);
  while (url->path.ends_with('/')) url->path.pop_back();
  return std::move(*url);
}

std::string choose_login(const ServerOptions& options, const sdk::Url& url) {
  if (!options.login.empty()) return options.login;
  if (url.user) return *url.user + ':' + url.password.value_or("");
  return environment_variable("KOINE_USER");
}

}  // namespace

Result<Server> choose_server(const ServerOptions& options) {
  const std::string given =
      options.url.empty() ? environment_variable("KOINE_SERVER") : options.url;
  const Result<sdk::Url> url = parse_server_url(given.empty() ? "127.0.0.1" : given);
  KOINE_TRY(url);
  if (!options.authority_file.empty() && !*url->tls) {
    return Failure{"--ca-file needs a server whose URL starts with https://"};
  }
  const std::string login = choose_login(options, *url);
  if (!login.empty() && login.find(':') == std::string::npos) {
    return Failure{"--user and KOINE_USER are written NAME:PASSWORD"};
  }
  const std::string prefix = url->path.empty() ? "" : '/' + percent_encoded(url->path, "/");
  return Server{.http = {.url = fmt::format("{}://{}{}", *url->tls ? "https" : "http",
                                            url->hosts.front().text(), prefix),
                         .timeout = url->timeout,
                         .authority_file = options.authority_file.empty() ? url->authority_file
                                                                          : options.authority_file,
                         .certificate_file = url->certificate_file,
                         .key_file = url->key_file,
                         .response_size_max = answer_size_max},
                .login = login.empty() ? std::nullopt : std::optional(login),
                .vhost = options.vhost};
}

}  // namespace koine::operate
