#include "admin/api/criteria.h"

#include <re2/re2.h>

#include "admin/api/obituary.h"
#include "core/names.h"

namespace koine::admin::api {

Handled<Filter> filter_of(const Call& call) {
  const std::optional<std::string> expression = call.text("filter");
  const std::optional<std::string> selector = call.text("selector");
  if (expression && selector) return bad_request("Give a filter or a selector, not both.");
  const Result<Filter> filter =
      Filter::compile({selector ? FilterLanguage::Selector : FilterLanguage::Expression,
                       selector.value_or(expression.value_or(""))});
  if (!filter)
    return bad_request("The {} is not valid: {}.", selector ? "selector" : "filter",
                       filter.error().message);
  return *filter;
}

Handled<Criteria> Criteria::of(const Call& call) {
  constexpr std::size_t search_size_max = 1024;
  const Handled<Filter> filter = filter_of(call);
  KOINE_TRY(filter);
  Criteria criteria;
  criteria.filter_ = *filter;
  for (std::string& id : call.texts("id")) criteria.ids_.insert(std::move(id));
  if (criteria.ids_.contains("")) return bad_request("An id is empty.");
  criteria.reason_ = call.text("reason");
  criteria.from_ = call.text("from");
  if (const std::string text = call.text("search").value_or(""); !text.empty()) {
    RE2::Options options(RE2::Quiet);
    options.set_literal(true);
    options.set_case_sensitive(false);
    if (text.size() <= search_size_max) criteria.text_ = std::make_shared<RE2>(text, options);
    if (!criteria.text_ || !criteria.text_->ok())
      return bad_request("A search is at most {} bytes of UTF-8.", search_size_max);
  }
  return criteria;
}

bool Criteria::matches(const Codecs& codecs, const StoredMessage& message) const {
  if (!filter_.matches(codecs, message.raw) || (text_ && !has_text(codecs, message))) return false;
  if (!ids_.empty() && !ids_.contains(names_of(codecs, message.raw).id)) return false;
  if (!reason_ && !from_) return true;
  const std::optional<Obituary> obituary = obituary_of(message);
  return obituary && reason_.value_or(obituary->reason) == obituary->reason &&
         from_.value_or(obituary->queue) == obituary->queue;
}

bool Criteria::has_text(const Codecs& codecs, const StoredMessage& message) const {
  const auto is_in = [this](ByteView bytes) {
    return !bytes.empty() && RE2::PartialMatch({bytes.data(), bytes.size()}, *text_);
  };
  const RawMessage& raw = message.raw;
  if (is_in(raw.body) || is_in(raw.head) || is_in(message.trail)) return true;
  // These store their ids as bytes.
  return (raw.format == Format::Sqs || raw.format == Format::Bmq) &&
         is_in(codecs.decode(raw).message_id.value_or(""));
}

}  // namespace koine::admin::api
