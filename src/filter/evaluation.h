#pragma once

#include <span>

#include "filter/subject.h"

namespace koine::filter {

/// One run of one program on one message.
///
/// A missing value stands for an expression's error, which every operator passes on, and for a
/// selector's NULL and unknown.
class Evaluation {
 public:
  /// `slots` has one for each of the program's names. `serial` is above 0, and differs from that
  /// of every earlier evaluation with any of them.
  Evaluation(const Program& program, Subject& subject, std::span<Slot* const> slots,
             std::uint64_t serial)
      : program_(program),
        subject_(subject),
        slots_(slots),
        serial_(serial),
        is_selector_(program.source.language != FilterLanguage::Expression) {}

  /// False too if the answer takes more than `Effort::steps_max`.
  [[nodiscard]] bool matches();
  /// Without the searches for names, which the subject counts.
  [[nodiscard]] std::uint64_t steps() const { return effort_.steps() - search_steps_; }

 private:
  Property evaluate(const Node& node);
  Property read(std::uint32_t name);
  Property connect(const Node& node, bool decisive);
  Property negate(const Property& value) const;
  Property calculate_chain(const Node& node);
  Property combine(Arithmetic how, const Property& left, const Property& right) const;
  Property compare(Operator op, const Property& left, const Property& right);
  Property test_range(const Node& node);
  Property test_list(const Node& node);
  Property test_pattern(const Node& node);

  const Program& program_;
  Subject& subject_;
  std::span<Slot* const> slots_;
  std::uint64_t serial_;
  bool is_selector_;
  Effort effort_;
  std::uint64_t search_steps_ = 0;
};

}  // namespace koine::filter
