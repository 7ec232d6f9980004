#include "admin/rabbitmq/listing.h"

#include <boost/algorithm/string.hpp>

namespace koine::admin::rabbitmq {
namespace {

using Pointer = Json::json_pointer;

/// As in `name,message_stats.publish`.
std::vector<Pointer> fields_named(std::string_view text) {
  constexpr std::size_t field_count_max = 100;
  constexpr std::size_t field_depth_max = 8;
  const auto split = [](std::string_view whole, char mark, std::size_t count_max) {
    std::vector<std::string> parts;
    boost::algorithm::split(parts, whole, [mark](char it) { return it == mark; });
    std::erase(parts, "");
    parts.resize(std::min(parts.size(), count_max));
    return parts;
  };
  std::vector<Pointer> fields;
  for (const std::string& field : split(text, ',', field_count_max)) {
    Pointer pointer;
    for (const std::string& name : split(field, '.', field_depth_max)) pointer /= name;
    if (!pointer.empty()) fields.push_back(std::move(pointer));
  }
  return fields;
}

/// Null if there is none. Only objects are looked into.
const Json* field_at(const Json& item, const Pointer& field) {
  if (field.empty()) return &item;
  const Json* parent = field_at(item, field.parent_pointer());
  return parent != nullptr && parent->contains(field.back()) ? &parent->at(field.back()) : nullptr;
}

Json& place_for(Json& item, const Pointer& field) {
  return field.empty() ? item : place_for(item, field.parent_pointer())[field.back()];
}

std::string cut_to(const std::vector<Pointer>& columns, const Json& item) {
  if (columns.empty()) return dumped(item);
  Json kept = Json::object();
  for (const Pointer& column : columns) {
    if (const Json* value = field_at(item, column)) place_for(kept, column) = *value;
  }
  return dumped(kept);
}

}  // namespace

Handled<Listing*> Listing::of(Call& call) {
  auto& listing = call.state<Listing>();
  if (!std::exchange(listing.has_parameters_, true)) KOINE_TRY(listing.read_parameters(call));
  return &listing;
}

Handled<> Listing::read_parameters(const Call& call) {
  const Handled<std::uint64_t> page = call.number("page", 0, 1, INT32_MAX);
  const Handled<std::uint64_t> page_size = call.number("page_size", 100, 1, 500);
  if (!page || !page_size)
    return Fault{400, "invalid_pagination_parameters", (page ? page_size : page).error().reason};
  page_ = *page;
  page_size_ = *page_size;
  name_part_ = call.text("name").value_or("");
  const auto is_true = [&call](std::string_view name) {
    return boost::algorithm::iequals(call.text(name).value_or(""), "true");
  };
  if (is_true("use_regex")) {
    const Result<NamePattern> pattern = NamePattern::compile(name_part_);
    if (!pattern) return bad_request("name {}.", pattern.error().message);
    name_pattern_ = *pattern;
  }
  columns_ = fields_named(call.text("columns").value_or(""));
  sort_by(call.text("sort").value_or("") + ",vhost,name");
  rows_ = decltype(rows_)(Order{is_true("sort_reverse")});
  return {};
}

void Listing::sort_by(std::string_view fields) { sort_ = fields_named(fields); }

bool Listing::admits(std::string_view name) {
  ++total_count_;
  if (name_pattern_) return name_pattern_->matches(name);
  return name_part_.empty() || boost::algorithm::icontains(name, name_part_);
}

void Listing::add(const Json& item) {
  ++filtered_count_;
  if (rows_size_ > answer_size_max) return;
  Json key = Json::array();
  for (const Pointer& field : sort_) {
    const Json* value = field_at(item, field);
    key.push_back(value != nullptr && value->is_primitive() ? *value : Json());
  }
  rows_size_ += rows_.emplace(std::move(key), cut_to(columns_, item))->second.size() + 1;
  if (page_ > 0 && rows_.size() > page_ * page_size_)
    rows_size_ -= rows_.extract(std::prev(rows_.end())).mapped().size() + 1;
}

Outcome Listing::finish(const Call& call) {
  if (rows_size_ > answer_size_max) {
    return bad_request("The list is longer than {} MiB. Narrow it with columns, name or page.",
                       answer_size_max / mebibyte);
  }
  const std::uint64_t skipped = page_ > 0 ? (page_ - 1) * page_size_ : 0;
  if (skipped > 0 && skipped >= filtered_count_) {
    return Fault{400, "page_out_of_range",
                 fmt::format("There is no page {} of {} items.", page_, filtered_count_)};
  }
  if (text_.empty()) {
    text_.reserve(page_ > 0 ? 0 : rows_size_ + 2);
    text_ = page_ > 0 ? R"({"items":[)" : "[";
  }
  while (!rows_.empty()) {
    const auto row = rows_.extract(rows_.begin());
    if (rows_passed_ > skipped) text_ += ',';
    if (rows_passed_++ >= skipped) text_ += row.mapped();
    if (call.is_slice_over()) return call.pause();
  }
  text_ += ']';
  if (page_ > 0) {
    text_ += fmt::format(
        R"(,"total_count":{},"filtered_count":{},"item_count":{},"page":{},"page_size":{},"page_count":{}}})",
        total_count_, filtered_count_, rows_passed_ - skipped, page_, page_size_,
        (filtered_count_ + page_size_ - 1) / page_size_);
  }
  return json_text_reply(std::move(text_));
}

Reply item_reply(const Call& call, const Json& item) {
  return json_text_reply(cut_to(fields_named(call.text("columns").value_or("")), item));
}

}  // namespace koine::admin::rabbitmq
