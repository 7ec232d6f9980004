#include "envelope/sensitive_fields.h"

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

#include <map>

namespace koine::envelope {
namespace {

class SensitiveWalk {
 public:
  SensitiveWalk(std::string_view data, const Replacement& replacement)
      : scanner_(data), uncopied_(data), replacement_(replacement) {}

  Result<std::string> run(const Schema& schema) && {
    KOINE_TRY(look_inside(schema, ""));
    if (!scanner_.finish())
      return Failure{fmt::format("the data is refused: {}", scanner_.fault())};
    return std::move(written_.append(uncopied_));
  }

 private:
  Result<void> look_inside(const Schema& schema, const std::string& path) {
    if (scanner_.enter_object()) {
      while (const auto name = scanner_.next_name()) {
        if (const Schema* property = schema.property(*name))
          KOINE_TRY(look_at(*property, member_path(path, *name)));
        else
          scanner_.value();
      }
    } else if (schema.items && scanner_.enter_array()) {
      for (std::size_t index = 0; scanner_.next_element(); ++index)
        KOINE_TRY(look_at(*schema.items, fmt::format("{}[{}]", path, index)));
    } else {
      scanner_.value();
    }
    return {};
  }

  Result<void> look_at(const Schema& schema, const std::string& path) {
    if (!schema.is_sensitive) return look_inside(schema, path);
    const JsonText value = scanner_.value();
    if (!scanner_.fault().empty()) return {};
    const Result<std::string> replaced = replacement_(value);
    if (!replaced) return Failure{fmt::format("the field {} {}", path, replaced.error().message)};
    const std::size_t before = value.text.data() - uncopied_.data();
    written_.append(uncopied_.substr(0, before)).append(*replaced);
    uncopied_.remove_prefix(before + value.text.size());
    return {};
  }

  JsonScanner scanner_;
  std::string_view uncopied_;
  const Replacement& replacement_;
  std::string written_;
};

void append_sorted(std::string& json, JsonScanner& scanner) {
  std::string_view separator;
  if (scanner.enter_object()) {
    std::map<std::string, std::string> members;
    while (const auto name = scanner.next_name())
      append_sorted(members[std::string(*name)].erase(), scanner);
    json += '{';
    for (const auto& [name, member] : members) {
      json += std::exchange(separator, ",");
      KOINE_CHECK(append_json_string(json, name));
      json.append(":").append(member);
    }
    json += '}';
  } else if (scanner.enter_array()) {
    json += '[';
    while (scanner.next_element()) append_sorted(json += std::exchange(separator, ","), scanner);
    json += ']';
  } else {
    json += scanner.value().text;
  }
}

}  // namespace

Result<std::string> replace_sensitive(const Schema& schema, std::string_view data,
                                      const Replacement& replacement) {
  return SensitiveWalk(data, replacement).run(schema);
}

std::string sorted_json(JsonText value) {
  JsonScanner scanner(value.text);
  std::string json;
  append_sorted(json, scanner);
  return json;
}

std::string masked_json(JsonText value) {
  std::string shown = value.is_string() ? value.as_string() : "";
  if (!shown.empty())
    shown.resize(1 + boost::locale::utf::utf_traits<char>::trail_length(shown.front()));
  std::string json;
  KOINE_CHECK(append_json_string(json, shown + "***"));
  return json;
}

}  // namespace koine::envelope
