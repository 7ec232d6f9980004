#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace koine::sdk {

/// Text that travels beside an envelope, such as `traceparent`.
using Headers = std::map<std::string, std::string, std::less<>>;

/// A key that the contract does not define. It survives retry, dead-lettering and redrive.
struct Extra {
  std::string name;
  std::string json;
  bool operator==(const Extra&) const = default;
};
using Extras = std::vector<Extra>;

struct Meta {
  /// Unchanged by retry, dead-lettering and redrive.
  std::string id;
  std::string queue;
  /// The producer's language.
  std::string lang;
  std::optional<std::int64_t> schema_version;
  /// Unix milliseconds.
  std::optional<std::int64_t> created_at;
  Extras extras;
  bool operator==(const Meta&) const = default;
};

/// Why a job is on a dead-letter queue.
struct DeadLetter {
  /// `failed`, `unknown_urn` or `poison`.
  std::string reason;
  std::optional<std::string> error;
  std::optional<std::string> exception;
  /// Unix milliseconds.
  std::int64_t failed_at = 0;
  std::string original_queue;
  std::int64_t attempts = 0;
  std::string lang;
  Extras extras;
  bool operator==(const DeadLetter&) const = default;
};

/// One BabelQueue job.
struct Envelope {
  /// The URN that chooses its handler.
  std::string job;
  std::string trace_id;
  /// A JSON object, as text, so that no number loses a digit on its way.
  std::string data = "{}";
  Meta meta;
  /// The deliveries that have failed so far.
  std::int64_t attempts = 0;
  std::optional<DeadLetter> dead_letter;
  Extras extras;
  bool operator==(const Envelope&) const = default;
};

struct EnvelopeOptions {
  std::string queue = "default";
  /// Blank starts a new trace.
  std::string trace_id;
  /// More keys for `meta`.
  Extras meta;
};

/// A new job with an id of its own. Throws `Error` if the URN is blank.
[[nodiscard]] Envelope make_envelope(std::string_view urn, std::string data_json,
                                     EnvelopeOptions options = {});

/// Throws `Error` for what other SDKs would refuse: `data` that is no JSON object, text that is not
/// UTF-8, a reserved or repeated key.
[[nodiscard]] std::string encode(const Envelope& envelope);

/// Throws `Error` if the body is poison. Drops forbidden keys, with a warning for each.
[[nodiscard]] Envelope decode(std::string_view body);

/// Stricter than `decode`: version 1, with `data`, `attempts` and a trace id all there.
[[nodiscard]] bool accepts(std::string_view body);

}  // namespace koine::sdk
