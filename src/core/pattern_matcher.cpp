#include "core/pattern_matcher.h"

#include <re2/re2.h>

#include <map>

namespace koine {
namespace {

constexpr std::int64_t pattern_memory_max = 256 * kibibyte;

std::unique_ptr<RE2> compile(std::string_view pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(pattern_memory_max);
  return std::make_unique<RE2>(std::string(pattern), options);
}

class PatternMatcher final : public Matcher {
 public:
  [[nodiscard]] bool accepts(std::string_view key, const Table& /*arguments*/) const override {
    return compile(key)->ok();
  }

  void add(Binding& binding) override {
    patterns_[&binding] = compile(binding.key);
    bindings_.push_back(binding);
  }

  void remove(Binding& binding) override {
    unlist<UnderKey>(binding);
    patterns_.erase(&binding);
  }

  void match(std::string_view key, Routable& /*message*/,
             std::vector<Destination*>& found) override {
    for (const Binding& binding : bindings_) {
      if (RE2::PartialMatch({key.data(), key.size()}, *patterns_.at(&binding))) {
        found.push_back(binding.destination);
      }
    }
  }

 private:
  BindingsUnderKey bindings_;
  std::map<const Binding*, std::unique_ptr<RE2>> patterns_;
};

}  // namespace

std::unique_ptr<Matcher> make_pattern_matcher() { return std::make_unique<PatternMatcher>(); }

}  // namespace koine
