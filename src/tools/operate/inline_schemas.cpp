#include "tools/operate/inline_schemas.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "base/text.h"
#include "base/text_file.h"
#include "envelope/schema.h"
#include "envelope/schema_registry.h"
#include "tools/client/terminal.h"

namespace koine::operate {
namespace {

constexpr std::size_t schema_file_size_max = 4 * mebibyte;

/// Writes JSON again without its comments and its byte order mark. It takes the parser's events,
/// because only they have a number as it was written.
class StrictJsonWriter final : public nlohmann::json::json_sax_t {
 public:
  [[nodiscard]] std::string take_text() { return std::move(text_); }

  bool null() override { return put("null"); }
  bool boolean(bool flag) override { return put(flag ? "true" : "false"); }
  bool number_integer(std::int64_t number) override { return put(std::to_string(number)); }
  bool number_unsigned(std::uint64_t number) override { return put(std::to_string(number)); }
  bool number_float(double, const std::string& digits) override { return put(digits); }
  bool string(std::string& text) override { return put(client::json_string(text)); }
  bool key(std::string& name) override { return put(client::json_string(name) + ':'); }
  bool start_object(std::size_t) override { return put("{"); }
  bool end_object() override { return put("}"); }
  bool start_array(std::size_t) override { return put("["); }
  bool end_array() override { return put("]"); }
  bool binary(binary_t&) override { return false; }
  bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception&) override {
    return false;
  }

 private:
  bool put(std::string_view token) {
    const bool follows_value =
        !text_.empty() && !text_.ends_with('{') && !text_.ends_with('[') && !text_.ends_with(':');
    if (follows_value && token != "}" && token != "]") text_ += ',';
    text_ += token;
    return true;
  }

  std::string text_;
};

Result<std::string> read_inline_schema(const std::string& file) {
  const Result<std::string> text = read_text_file(file, schema_file_size_max);
  KOINE_TRY(text);
  const Result<envelope::ParsedSchema> parsed = envelope::parse_schema(*text, file);
  KOINE_TRY(parsed);
  for (const std::string& warning : parsed->warnings) {
    fmt::print(stderr, "koine: {}\n", printable(warning));
  }
  StrictJsonWriter writer;
  const bool is_json =
      nlohmann::json::sax_parse(*text, &writer, nlohmann::json::input_format_t::json,
                                /*strict=*/true, /*ignore_comments=*/true);
  KOINE_CHECK(is_json);
  return writer.take_text();
}

}  // namespace

Result<std::string> inline_schemas(const std::filesystem::path& registry) {
  const Result<std::string> text = read_text_file(registry, schema_file_size_max);
  KOINE_TRY(text);
  const Result<envelope::SchemaFiles> files = envelope::parse_schema_registry(*text, registry);
  KOINE_TRY(files);
  std::string members;
  for (const auto& [urn, file] : *files) {
    const Result<std::string> schema = read_inline_schema(registry.parent_path() / file);
    if (!schema) {
      return Failure{fmt::format("{} (the schema of {} in {})", schema.error().message,
                                 in_quotes(urn), registry.string())};
    }
    members +=
        fmt::format("{}{}:{}", members.empty() ? "" : ",", client::json_string(urn), *schema);
  }
  return '{' + members + '}';
}

}  // namespace koine::operate
