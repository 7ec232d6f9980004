#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/percent.h"
#include "tools/operate/json.h"
#include "tools/operate/server.h"

namespace koine::operate {

using Query = std::vector<FormField>;

/// Adds the parameter unless it is empty.
void add_given(Query& query, const char* name, const std::string& value);
/// Adds the parameter if it is true.
void add_switch(Query& query, const char* name, bool is_on);

/// How tables show the group with no name, and how options name it.
inline constexpr std::string_view work_group_label = "(work)";
/// Adds the parameter `group` unless it is empty.
void add_group(Query& query, const std::string& group);

struct Request {
  const char* method = "GET";
  /// Percent-encoded.
  std::string path;
  Query query{};
  /// JSON.
  std::string body{};
};

/// `rest` is empty or starts with a slash.
[[nodiscard]] std::string queue_path(std::string_view queue, std::string_view rest = {});

/// A broker's HTTP API. Each failure says what to do about it.
class Api {
 public:
  static Result<Api> create(const Server& server);

  /// The answer is null if it has no body.
  Result<Json> call(const Request& request);
  /// Null if there is no such thing.
  Result<Json> find(const std::string& path);

  /// The one that was asked for, or else the user's own.
  Result<std::string> virtual_host();

 private:
  Api(sdk::HttpClient http, Server server) : http_(std::move(http)), server_(std::move(server)) {}

  Result<sdk::HttpResponse> send(const Request& request);
  [[nodiscard]] Result<Json> read(const sdk::HttpResponse& response) const;
  [[nodiscard]] Failure explain(const sdk::Fault& fault) const;

  sdk::HttpClient http_;
  Server server_;
  bool has_answered_ = false;
};

}  // namespace koine::operate
