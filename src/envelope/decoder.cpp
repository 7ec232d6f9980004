#include <fmt/core.h>

#include <unordered_set>
#include <utility>

#include "envelope/codec.h"
#include "envelope/json_scanner.h"
#include "envelope/keys.h"

namespace koine::envelope {
namespace {

/// Of the extras that share a name, keeps the last.
[[gnu::noinline]] void drop_repeats(Extras& extras) {
  if (extras.size() < 2) return;
  std::unordered_set<std::string_view> later;
  std::vector<bool> is_repeated(extras.size());
  for (std::size_t i = extras.size(); i-- > 0;)
    is_repeated[i] = !later.insert(extras[i].name).second;
  Extras kept;
  for (std::size_t i = 0; i < extras.size(); ++i) {
    if (!is_repeated[i]) kept.push_back(std::move(extras[i]));
  }
  extras = std::move(kept);
}

/// Every occurrence of a repeated key is checked, and the last is kept.
class Decoder {
 public:
  Decoder(ByteView body, Extent extent, Envelope& envelope, Remarks& remarks)
      : json_(body), extent_(extent), envelope_(envelope), remarks_(remarks) {}

  std::optional<Poison> run() {
    const bool is_object = json_.enter_object();
    if (is_object) read_members(envelope_);
    const bool is_null = !is_object && json_.value().is_null();
    if (!json_.finish()) return Poison{std::string(json_.fault())};
    if (!is_object && !is_null) return Poison{"it is not a JSON object"};
    if (!wrong_type_.empty()) return Poison{std::move(wrong_type_)};
    if (!settle_identity()) return Poison{"it has neither a `job` nor a `urn`", true};
    remarks_.is_complete = has_data_ && has_attempts_ && !is_blank(envelope_.trace_id) &&
                           envelope_.meta.schema_version == supported_version;
    return std::nullopt;
  }

 private:
  /// Every SDK writes the keys in this order, and it is quicker to expect them than to look them
  /// up. What is rare or recursive is `noinline`, here and in the scanner, or this would take
  /// minutes to compile.
  [[gnu::flatten]] void read_usual_members(Envelope& envelope) {
    if (json_.take_key(R"("job":)")) job_ = json_.value();
    if (json_.take_key(R"(,"trace_id":)")) read_text(envelope.trace_id, "trace_id");
    if (json_.take_key(R"(,"data":)")) read_data();
    if (json_.take_key(R"(,"meta":)")) read_meta(envelope.meta);
    if (json_.take_key(R"(,"attempts":)"))
      has_attempts_ = read_count(envelope.attempts, "attempts");
  }

  void read_usual_members(sdk::Meta& meta) {
    if (json_.take_key(R"("id":)")) read_text(meta.id, "meta.id");
    if (json_.take_key(R"(,"queue":)")) read_text(meta.queue, "meta.queue");
    if (json_.take_key(R"(,"lang":)")) read_text(meta.lang, "meta.lang");
    if (json_.take_key(R"(,"schema_version":)"))
      meta.schema_version = integer("meta.schema_version");
    if (json_.take_key(R"(,"created_at":)")) meta.created_at = integer("meta.created_at");
  }

  void read_members(Envelope& envelope) {
    read_usual_members(envelope);
    while (const std::optional<std::string_view> name = json_.next_name()) {
      if (*name == "job")
        job_ = json_.value();
      else if (*name == "trace_id")
        read_text(envelope.trace_id, "trace_id");
      else if (*name == "data")
        read_data();
      else if (*name == "meta")
        read_meta(envelope.meta);
      else if (*name == "attempts")
        has_attempts_ = read_count(envelope.attempts, "attempts");
      else if (*name == "urn")
        alias_ = json_.value();
      else if (*name == "dead_letter")
        read_dead_letter();
      else
        read_extra(*name, envelope.extras, forbidden_at_top);
    }
    drop_repeats(envelope.extras);
  }

  void read_data() {
    json_.seen = {};
    const JsonText data = json_.value();
    has_data_ = data.is_object();
    if (!has_data_) expect_null(data, "data", "an object");
    if (json_.seen.infinite_number) wrong_type_ = "`data` holds a number that is too large";
    envelope_.data = has_data_ && extent_ == Extent::Whole ? kept(data) : "{}";
  }

  void read_meta(sdk::Meta& meta) {
    if (std::exchange(has_meta_, true)) meta = {};
    if (!enter_unless_null("meta")) return;
    read_usual_members(meta);
    while (const std::optional<std::string_view> name = json_.next_name()) {
      if (*name == "id")
        read_text(meta.id, "meta.id");
      else if (*name == "queue")
        read_text(meta.queue, "meta.queue");
      else if (*name == "lang")
        read_text(meta.lang, "meta.lang");
      else if (*name == "schema_version")
        meta.schema_version = integer("meta.schema_version");
      else if (*name == "created_at")
        meta.created_at = integer("meta.created_at");
      else
        read_extra(*name, meta.extras, forbidden_in_meta);
    }
    drop_repeats(meta.extras);
  }

  void read_dead_letter() {
    envelope_.dead_letter.reset();
    if (!enter_unless_null("dead_letter")) return;
    DeadLetter& block = envelope_.dead_letter.emplace();
    while (const std::optional<std::string_view> name = json_.next_name()) {
      if (*name == "reason")
        read_text(block.reason, "dead_letter.reason");
      else if (*name == "error")
        block.error = text("dead_letter.error");
      else if (*name == "exception")
        block.exception = text("dead_letter.exception");
      else if (*name == "failed_at")
        read_count(block.failed_at, "dead_letter.failed_at");
      else if (*name == "original_queue")
        read_text(block.original_queue, "dead_letter.original_queue");
      else if (*name == "attempts")
        read_count(block.attempts, "dead_letter.attempts");
      else if (*name == "lang")
        read_text(block.lang, "dead_letter.lang");
      else
        read_extra(*name, block.extras, {});
    }
    drop_repeats(block.extras);
  }

  bool enter_unless_null(std::string_view key) {
    if (json_.enter_object()) return true;
    expect_null(json_.value(), key, "an object");
    return false;
  }

  [[gnu::noinline]] void read_extra(std::string_view name, Extras& extras,
                                    std::span<const std::string_view> forbidden) {
    json_.seen = {};
    const JsonText value = json_.value();
    if (extent_ == Extent::Outline) return;
    const std::string_view pointer = find_pointer(forbidden, name);
    if (pointer.empty())
      extras.push_back({std::string(name), kept(value)});
    else if (std::ranges::count(remarks_.dropped, pointer) == 0)
      remarks_.dropped.push_back(pointer);
  }

  /// Requires: `json_.seen` was reset just before `value` was read.
  std::string kept(JsonText value) const {
    if (!json_.seen.white_space) return std::string(value.text);
    std::string compact;
    append_compact(compact, value.text);
    return compact;
  }

  bool read_text(std::string& into, std::string_view key) {
    if (json_.read_string(into)) return true;
    into.clear();
    expect_null(json_.value(), key, "a string");
    return false;
  }

  std::optional<std::string> text(std::string_view key) {
    std::string read;
    return read_text(read, key) ? std::optional(std::move(read)) : std::nullopt;
  }

  std::optional<std::int64_t> integer(std::string_view key) {
    const JsonText value = json_.value();
    const std::optional<std::int64_t> number = value.as_integer();
    if (!number) expect_null(value, key, "a 64-bit integer");
    return number;
  }

  bool read_count(std::int64_t& into, std::string_view key) {
    const std::optional<std::int64_t> number = integer(key);
    into = number.value_or(0);
    return number.has_value();
  }

  [[gnu::noinline]] void expect_null(JsonText value, std::string_view key, std::string_view type) {
    if (!value.is_null() && wrong_type_.empty())
      wrong_type_ = fmt::format("`{}` is not {}", key, type);
  }

  bool take_identity(const std::optional<JsonText>& candidate) {
    if (!candidate || !candidate->is_string()) return false;
    envelope_.job = candidate->as_string();
    return !is_blank(envelope_.job);
  }

  bool settle_identity() {
    if (take_identity(job_)) {
      if (alias_) remarks_.dropped.emplace_back("/urn");
      return true;
    }
    if (job_ && !job_->is_string()) remarks_.dropped.emplace_back("/job");
    return take_identity(alias_);
  }

  JsonScanner json_;
  Extent extent_;
  Envelope& envelope_;
  Remarks& remarks_;
  std::optional<JsonText> job_;
  std::optional<JsonText> alias_;
  bool has_data_ = false;
  bool has_meta_ = false;
  bool has_attempts_ = false;
  std::string wrong_type_;
};

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<Poison> decode_into(Envelope& envelope, Remarks& remarks, ByteView body,
                                  Extent extent) {
  return Decoder(body, extent, envelope, remarks).run();
}

Result<Decoded, Poison> decode(ByteView body, Extent extent) {
  Decoded decoded;
  if (std::optional<Poison> poison = decode_into(decoded.envelope, decoded, body, extent))
    return std::move(*poison);
  return decoded;
}

}  // namespace koine::envelope
