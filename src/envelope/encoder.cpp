#include <fmt/core.h>

#include <charconv>
#include <initializer_list>
#include <unordered_set>

#include "base/text.h"
#include "envelope/codec.h"
#include "envelope/json_scanner.h"
#include "envelope/keys.h"

namespace koine::envelope {
namespace {

/// Enough for the keys, the numbers and the usual ids.
constexpr std::size_t envelope_size_usual = 256;

/// Each `key` is the text that comes before a value. It keeps the first fault and goes on.
class Encoder {
 public:
  explicit Encoder(std::size_t size) { json_.reserve(size); }

  void write(const Envelope& envelope) {
    if (is_blank(envelope.job)) fail("a job needs a URN");
    text(R"({"job":)", envelope.job);
    text(R"(,"trace_id":)", envelope.trace_id);
    json_ += R"(,"data":)";
    data(envelope.data);
    write(envelope.meta);
    integer(R"(,"attempts":)", envelope.attempts);
    if (envelope.dead_letter) {
      json_ += R"(,"dead_letter":)";
      write(*envelope.dead_letter);
    }
    end_object(envelope.extras, "/", forbidden_at_top,
               {"job", "urn", "trace_id", "data", "meta", "attempts", "dead_letter"});
  }

  void write(const DeadLetter& block) {
    text(R"({"reason":)", block.reason);
    text_or_null(R"(,"error":)", block.error);
    text_or_null(R"(,"exception":)", block.exception);
    integer(R"(,"failed_at":)", block.failed_at);
    text(R"(,"original_queue":)", block.original_queue);
    integer(R"(,"attempts":)", block.attempts);
    text(R"(,"lang":)", block.lang);
    end_object(block.extras, "/dead_letter/", {},
               {"reason", "error", "exception", "failed_at", "original_queue", "attempts", "lang"});
  }

  Result<std::string> finish() {
    if (!fault_.empty()) return Failure{std::move(fault_)};
    return std::move(json_);
  }

 private:
  void write(const sdk::Meta& meta) {
    text(R"(,"meta":{"id":)", meta.id);
    text(R"(,"queue":)", meta.queue);
    text(R"(,"lang":)", meta.lang);
    if (meta.schema_version) integer(R"(,"schema_version":)", *meta.schema_version);
    if (meta.created_at) integer(R"(,"created_at":)", *meta.created_at);
    end_object(meta.extras, "/meta/", forbidden_in_meta,
               {"id", "queue", "lang", "schema_version", "created_at"});
  }

  void text(std::string_view key, std::string_view value) {
    json_ += key;
    if (!append_json_string(json_, value)) fail(fmt::format("{} is not UTF-8", in_quotes(value)));
  }

  void text_or_null(std::string_view key, const std::optional<std::string>& value) {
    if (value)
      text(key, *value);
    else
      json_.append(key).append("null");
  }

  void integer(std::string_view key, std::int64_t value) {
    std::array<char, 20> digits{};
    const char* const end = std::to_chars(digits.begin(), digits.end(), value).ptr;
    json_.append(key).append(digits.data(), end - digits.data());
  }

  /// `depth` is that of the object that holds it, which counts towards the limit.
  JsonScanner::Seen nested(std::string_view value, std::string_view name, int depth) {
    JsonScanner scanner(value, depth);
    scanner.value();
    if (!scanner.finish())
      fail(fmt::format("{} is refused: {}", in_quotes(name), scanner.fault()));
    else if (scanner.seen.white_space)
      append_compact(json_, value);
    else
      json_ += value;
    return scanner.seen;
  }

  void data(std::string_view value) {
    if (nested(value, "data", 1).infinite_number)
      fail("a job's data holds a number that is too large");
    if (!trimmed(value).starts_with('{')) fail("a job's data must be a JSON object");
  }

  void end_object(const Extras& extras, std::string_view path,
                  std::span<const std::string_view> forbidden,
                  std::initializer_list<std::string_view> reserved) {
    if (!extras.empty()) {
      std::unordered_set<std::string_view> taken(reserved);
      for (const Extra& extra : extras) {
        if (!taken.insert(extra.name).second || !find_pointer(forbidden, extra.name).empty()) {
          fail(fmt::format("the key {}{} is reserved or repeated", path, printable(extra.name)));
        }
        text(",", extra.name);
        json_ += ':';
        nested(extra.json, extra.name, static_cast<int>(std::ranges::count(path, '/')));
      }
    }
    json_ += '}';
  }

  void fail(std::string fault) {
    if (fault_.empty()) fault_ = std::move(fault);
  }

  std::string json_;
  std::string fault_;
};

}  // namespace

Result<std::string> encode(const Envelope& envelope) {
  Encoder encoder(envelope_size_usual + envelope.job.size() + envelope.data.size());
  encoder.write(envelope);
  return encoder.finish();
}

Result<std::string> encode(const DeadLetter& dead_letter) {
  Encoder encoder(envelope_size_usual);
  encoder.write(dead_letter);
  return encoder.finish();
}

}  // namespace koine::envelope
