#include "filter/filter.h"

#include <boost/container/static_vector.hpp>
#include <fmt/core.h>

#include "filter/evaluation.h"
#include "filter/expression_grammar.h"
#include "filter/selector_grammar.h"

namespace koine {

Result<Filter> Filter::compile(FilterSource source) {
  if (source.text.size() > filter_size_max) {
    return Failure{fmt::format("expression is too long ({}), max allowed length: {}",
                               source.text.size(), filter_size_max)};
  }
  Filter compiled;
  if (source.text.find_first_not_of(" \t\n\f\r") == std::string::npos) return compiled;
  Result<filter::Program> program = source.language == FilterLanguage::Expression
                                        ? filter::parse_expression(std::move(source))
                                        : filter::parse_selector(std::move(source));
  if (!program) return program.error();
  compiled.program_ = std::make_shared<const filter::Program>(std::move(*program));
  return compiled;
}

const FilterSource& Filter::source() const {
  static const FilterSource everything;
  return program_ ? program_->source : everything;
}

bool Filter::matches(const Codecs& codecs, const RawMessage& message) const {
  std::uint64_t effort = 0;
  return matches(codecs, message, effort);
}

bool Filter::matches(const Codecs& codecs, const RawMessage& message, std::uint64_t& effort) const {
  if (takes_everything()) return true;
  boost::container::static_vector<filter::Slot, filter::name_count_max> slots(
      program_->names.size());
  boost::container::static_vector<filter::Slot*, filter::name_count_max> slot_of_name;
  for (filter::Slot& slot : slots) slot_of_name.push_back(&slot);
  filter::Subject subject(codecs, message, 1);
  filter::Evaluation evaluation(*program_, subject, {slot_of_name.data(), slot_of_name.size()}, 1);
  const bool is_match = evaluation.matches();
  effort += evaluation.steps() + subject.effort();
  return is_match;
}

}  // namespace koine
