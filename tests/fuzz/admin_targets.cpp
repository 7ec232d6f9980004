#include <fmt/core.h>

#include "admin/door.h"
#include "fuzz/client.h"
#include "fuzz/target.h"

namespace koine::fuzz {

namespace {

/// Each line is a method and a target, and then perhaps a body.
void converse_with_the_api(ByteView input) {
  std::string requests;
  while (!input.empty()) {
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(line.size() + 1, input.size()));
    const std::string_view start = line.substr(0, line.find(' ', line.find(' ') + 1));
    const std::string_view body = line.substr(start.size());
    requests += fmt::format("{} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}", start,
                            body.size(), body);
  }
  admin::Commons commons;
  converse([&](Gate& gate, Link& link) { return admin::open_door(gate, link, commons); }, requests);
}

constexpr const char* operating_seed =
    R"(POST /api/v1/publish {"queue":"q","body":"a","message_id":"m","headers":{"x":[1,{"y":null}]}}
POST /api/v1/publish {"queue":"q","body":"YQ==","body_encoding":"base64","delay_ms":9000}
POST /api/v1/publish {"queue":"q.dlq","body":"{\"job\":\"urn:a\",\"trace_id\":\"t\",\"data\":{},\"meta\":{\"id\":\"j\",\"schema_version\":1},\"attempts\":2,\"dead_letter\":{\"reason\":\"failed\",\"original_queue\":\"q\"}}"}
PUT /api/v1/queues/q/groups/g?start=oldest&filter=x>0
GET /api/v1/queues/q/messages?state=ready,delayed&search=a&cursor=0.0.0.0.1&limit=1
GET /api/v1/queues/q.dlq/dead-letters
POST /api/v1/queues/q.dlq/redrive?bypass=true&reason=failed
POST /api/v1/queues/q/redrive?to=q.dlq&ref=0:0
GET /api/v1/queues/q/why
GET /api/v1/trace?id=j
GET /api/v1/trace?queue=q&ref=d0
DELETE /api/v1/queues/q/messages/d0
GET /api/v1/queues?sort=rate&offset=1
GET /api/v1/queues/q
GET /api/v1/flow
GET /metrics
POST /api/v1/queues/q/purge?all_groups&delayed)";

}  // namespace

std::vector<Target> admin_targets() {
  return {{"admin_door", converse_with_the_api, {operating_seed}}};
}

}  // namespace koine::fuzz
