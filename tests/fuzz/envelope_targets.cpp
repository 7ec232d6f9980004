#include <nlohmann/json.hpp>

#include "envelope/crossing.h"
#include "envelope/json_scanner.h"
#include "envelope/poison_record.h"
#include "fuzz/target.h"

namespace koine::fuzz {
namespace {

bool is_json(ByteView text, envelope::JsonScanner::Seen* seen = nullptr) {
  envelope::JsonScanner json(text);
  json.value();
  if (seen != nullptr) *seen = json.seen;
  return json.finish();
}

void fuzz_json_scanner(ByteView input) {
  envelope::JsonScanner::Seen seen;
  const bool ours = is_json(input, &seen);
  // nlohmann skips a byte order mark, ends at a zero byte, and has no limit on depth.
  const bool may_differ = input.starts_with('\xEF') || input.find('\0') != ByteView::npos ||
                          input.size() > envelope::json_depth_max;
  if (!may_differ)
    KOINE_CHECK(nlohmann::json::accept(input) ==
                (ours && !seen.infinite_number && !seen.lone_surrogate));
}

void fuzz_envelope(ByteView input) {
  if (const auto decoded = envelope::decode(input)) {
    KOINE_CHECK(envelope::decode(*envelope::encode(decoded->envelope))->envelope ==
                decoded->envelope);
  }
  KOINE_CHECK(is_json(*envelope::poison_record(input, {})));
  Message message{.body = input};
  std::string unwrapped;
  envelope::cross(message, Format::Redis, envelope::Binding::Sqs, unwrapped);
}

}  // namespace

std::vector<Target> envelope_targets() {
  const std::vector<std::string> seeds{
      R"({"job":"u\u00e9","trace_id":"é","data":{"a":[1.5e3,-0,true,null]},"attempts":1,"x":{ },)"
      R"("meta":{"id":"i","schema_version":1,"created_at":2,"ts":1,"y":"\ud83d\ude00"},)"
      R"("dead_letter":{"reason":"failed","error":null,"attempts":3,"z":1},"urn":"v"})",
      R"({"__bq_frame":1,"headers":{"a":"b"},"body":"{\"job\":\"u\",\"meta\":{\"schema_version\":1}}"})"};
  return {{"json_scanner", fuzz_json_scanner, seeds}, {"envelopes", fuzz_envelope, seeds}};
}

}  // namespace koine::fuzz
