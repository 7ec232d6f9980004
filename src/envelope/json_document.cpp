#include "envelope/json_document.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "base/utf8.h"
#include "envelope/codec.h"

namespace koine::envelope {
namespace {

/// Takes the parser's events, so that it sees a repeated key and stops at a depth.
class ValueBuilder final : public nlohmann::json::json_sax_t {
 public:
  ValueBuilder(std::string_view text, std::size_t values_max)
      : text_(text), values_max_(values_max) {}

  [[nodiscard]] Value take_value() { return std::move(root_); }
  /// Follows the file's name.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

  bool null() override { return add({}); }
  bool boolean(bool flag) override { return add({flag}); }
  bool number_integer(std::int64_t number) override { return add({number}); }
  bool number_unsigned(std::uint64_t number) override {
    return number > INT64_MAX ? add({number}) : add({static_cast<std::int64_t>(number)});
  }
  bool number_float(double number, const std::string&) override { return add({number}); }
  bool string(std::string& text) override { return add({std::move(text)}); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open({Table{}}); }
  bool end_object() override { return close(); }
  bool start_array(std::size_t) override { return open({Array{}}); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    auto& table = std::get<Table>(open_.back().data);
    const bool is_repeat = find_field(table, name) != nullptr;
    table.push_back({std::move(name), {}});
    return !is_repeat || refuse("is given twice");
  }

  bool parse_error(std::size_t position, const std::string&,
                   const nlohmann::json::exception&) override {
    const std::string_view before = text_.substr(0, std::max<std::size_t>(position, 1) - 1);
    std::string_view advice = json_advice(text_, position);
    if (advice.empty() && open_.empty() && value_count_ > 0) advice = "remove what follows its end";
    std::string reason = "this is not valid JSON";
    if (!advice.empty()) reason += fmt::format("; {}", advice);
    if (position > text_.size()) reason = "the JSON ends too early";
    if (text_.find('\0') != std::string_view::npos) {
      reason = "this is not UTF-8 text (it may be UTF-16); save the file as UTF-8";
    }
    complaint_ = fmt::format(":{}:{}: {}", std::ranges::count(before, '\n') + 1,
                             before.size() - before.rfind('\n'), reason);
    return false;
  }

 private:
  bool add(Value value) {
    if (++value_count_ > values_max_) {
      complaint_ = fmt::format(" has more than {} values", values_max_);
      return false;
    }
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (auto* array = std::get_if<Array>(&open_.back().data)) {
      array->push_back(std::move(value));
    } else {
      std::get<Table>(open_.back().data).back().value = std::move(value);
    }
    return true;
  }

  bool open(Value container) {
    if (open_.size() == std::size_t{value_depth_max}) return refuse("nests too deeply");
    open_.push_back(std::move(container));
    return true;
  }

  bool close() {
    Value container = std::move(open_.back());
    open_.pop_back();
    return add(std::move(container));
  }

  bool refuse(std::string_view reason) {
    std::string place;
    for (const Value& container : open_) {
      if (const auto* array = container.get_if<Array>()) {
        place += fmt::format("[{}]", array->size());
      } else {
        place += (place.empty() ? "" : ".") + container.get_if<Table>()->back().name;
      }
    }
    complaint_ = fmt::format(": {} {}", printable(place), reason);
    return false;
  }

  std::string_view text_;
  std::size_t values_max_;
  std::size_t value_count_ = 0;
  std::vector<Value> open_;
  Value root_;
  std::string complaint_;
};

}  // namespace

Result<Value> parse_json_document(std::string_view text, const std::string& file,
                                  std::size_t values_max) {
  ValueBuilder builder(text, values_max);
  // The Service Bus emulator's own sample has comments.
  constexpr bool ignores_comments = true;
  if (!nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, true,
                                 ignores_comments))
    return Failure{file + builder.complaint()};
  return builder.take_value();
}

std::string_view json_advice(std::string_view text, std::size_t position) {
  const std::string_view before = text.substr(0, std::max<std::size_t>(position, 1) - 1);
  const std::string_view rest = text.substr(before.size());
  const auto is_at = [rest](std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [rest](std::string_view it) { return rest.starts_with(it); });
  };
  if (!is_utf8(text) || text.find('\0') != std::string_view::npos)
    return "save the text as UTF-8 (it may be Windows-1252 or UTF-16)";
  if (is_at({"]", "}"}) && trimmed(before).ends_with(',')) return "remove the comma before it";
  if (before.ends_with('\\') || before.ends_with("\\u"))
    return "a backslash starts an escape, so double it";
  if (is_at({"\u00a0", "\u202f", "\u200b", "\ufeff"}))
    return "remove the no-break space or invisible character";
  if (is_at({"'"})) return "replace the single quotes with double ones";
  if (is_at({"```"})) return "remove the code fence";
  // The parser stops some way past a closing quote that is curly.
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  if (is_at({"“", "”", "„", "‘", "’"}) || line.find("”") != std::string_view::npos)
    return "replace the curly quotes with plain ones";
  return {};
}

}  // namespace koine::envelope
