#pragma once

#include "core/policies.h"

namespace koine::test {

/// Policies that give every queue the same bounds.
class SameForAll final : public Policies {
 public:
  explicit SameForAll(QueueBounds bounds) : bounds_(std::move(bounds)) {}

  QueueRules rules_for(std::string_view, const QueueSpec& spec) const override {
    return spec.rules;
  }
  QueueBounds bounds_for(std::string_view, const QueueSpec&) const override { return bounds_; }
  std::optional<std::string> alternate_for(std::string_view) const override { return {}; }

 private:
  QueueBounds bounds_;
};

}  // namespace koine::test
