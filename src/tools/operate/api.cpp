#include "tools/operate/api.h"

#include "base/base64.h"

namespace koine::operate {
namespace {

constexpr std::string_view where_the_api_is =
    "--server names the broker's `http` listener, which is on port 15672 by default";

bool is_api_error(const Json& body) { return body.contains("error") && body.contains("reason"); }

Json parse_answer(const sdk::HttpResponse& response) {
  return Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
}

}  // namespace

void add_given(Query& query, const char* name, const std::string& value) {
  if (!value.empty()) query.push_back({name, value});
}

void add_switch(Query& query, const char* name, bool is_on) {
  if (is_on) query.push_back({name, "true"});
}

void add_group(Query& query, const std::string& group) {
  if (!group.empty()) query.push_back({"group", group == work_group_label ? "" : group});
}

std::string queue_path(std::string_view queue, std::string_view rest) {
  return fmt::format("/api/v1/queues/{}{}", percent_encoded(queue), rest);
}

Result<Api> Api::create(const Server& server) {
  sdk::Outcome<sdk::HttpClient> http = sdk::HttpClient::create(server.http);
  if (!http) return Failure{http.error().message};
  return Api(std::move(*http), server);
}

Result<Json> Api::call(const Request& request) {
  const Result<sdk::HttpResponse> response = send(request);
  KOINE_TRY(response);
  return read(*response);
}

Result<Json> Api::find(const std::string& path) {
  const Result<sdk::HttpResponse> response = send({.path = path});
  KOINE_TRY(response);
  if (response->status == 404 && is_api_error(parse_answer(*response))) return Json();
  return read(*response);
}

Result<std::string> Api::virtual_host() {
  if (!server_.vhost.empty()) return server_.vhost;
  const Result<Json> overview = call({.path = "/api/v1/overview"});
  KOINE_TRY(overview);
  return text_at(*overview, "vhost");
}

Result<sdk::HttpResponse> Api::send(const Request& request) {
  Query query = request.query;
  // RabbitMQ's routes have the host in their paths.
  if (request.path.starts_with("/api/v1/")) add_given(query, "vhost", server_.vhost);
  std::string target = request.path;
  for (const FormField& field : query) {
    target += fmt::format("{}{}={}", &field == query.data() ? '?' : '&', field.name,
                          percent_encoded(field.value));
  }
  std::vector<std::string> headers{"Accept: application/json"};
  if (server_.login) headers.push_back("Authorization: Basic " + encode_base64(*server_.login));
  std::optional<std::string_view> body;
  if (std::string_view(request.method).starts_with('P')) {
    headers.emplace_back("Content-Type: application/json");
    body = request.body;
  }
  sdk::Outcome<sdk::HttpResponse> response =
      http_.send({.method = request.method, .target = target, .headers = headers, .body = body});
  if (!response) return explain(response.error());
  has_answered_ = true;
  return std::move(*response);
}

Result<Json> Api::read(const sdk::HttpResponse& response) const {
  Json body = parse_answer(response);
  if (response.status / 100 == 2 && response.body.empty()) return Json();
  if (response.status / 100 == 2 && body.is_structured()) return body;
  if (response.status / 100 == 3) {
    return Failure{fmt::format("{} redirects, which is not followed; give --server the final URL",
                               http_.origin())};
  }
  if (!is_api_error(body)) {
    return Failure{fmt::format("{} answered {}, but not as Koine's HTTP API does; {}",
                               http_.origin(), response.status, where_the_api_is)};
  }
  if (response.status != 401) return Failure{text_at(body, "reason")};
  if (!server_.login) {
    return Failure{"this broker needs a login: give --user NAME:PASSWORD, or set KOINE_USER"};
  }
  return Failure{fmt::format("not authorised: {}", text_at(body, "reason"))};
}

Failure Api::explain(const sdk::Fault& fault) const {
  if (fault.kind == sdk::Fault::Kind::Refused) {
    const bool needs_authority = server_.http.authority_file.empty() &&
                                 fault.message.find("not trusted") != std::string::npos;
    return {fault.message + (needs_authority ? "; name its authority with --ca-file" : "")};
  }
  // Every door answers a request or closes, so silence is no sign of the wrong one.
  const bool is_silent = fault.message.find("timed out") != std::string::npos;
  if (has_answered_ || is_silent) return {fault.message};
  if (!http_.has_connected()) {
    return {fmt::format(
        "cannot reach {}. Is the broker running? Start it with `koine serve`, or say where it is "
        "with --server or KOINE_SERVER",
        http_.origin())};
  }
  return {
      fmt::format("the server does not speak HTTP. It may be another door, or the wrong one of "
                  "http:// and https://; {} ({})",
                  where_the_api_is, fault.message)};
}

}  // namespace koine::operate
