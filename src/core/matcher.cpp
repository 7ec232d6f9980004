#include "core/matcher.h"

#include "base/string_map.h"
#include "core/hash_matcher.h"
#include "core/pattern_matcher.h"
#include "core/topic_matcher.h"

namespace koine {
namespace {

class DirectMatcher final : public Matcher {
 public:
  void add(Binding& binding) override { by_key_[binding.key].push_back(binding); }

  void remove(Binding& binding) override {
    unlist<UnderKey>(binding);
    if (by_key_.at(binding.key).empty()) by_key_.erase(binding.key);
  }

  void match(std::string_view key, Routable& /*message*/,
             std::vector<Destination*>& found) override {
    const auto bindings = by_key_.find(key);
    if (bindings == by_key_.end()) return;
    for (const Binding& binding : bindings->second) found.push_back(binding.destination);
  }

 private:
  StringMap<BindingsUnderKey> by_key_;
};

class FanoutMatcher : public Matcher {
 public:
  void add(Binding& binding) override { bindings_.push_back(binding); }
  void remove(Binding& binding) override { unlist<UnderKey>(binding); }

  void match(std::string_view /*key*/, Routable& message,
             std::vector<Destination*>& found) override {
    for (const Binding& binding : bindings_) {
      if (matches(binding, message)) found.push_back(binding.destination);
    }
  }

 private:
  virtual bool matches(const Binding& /*binding*/, Routable& /*message*/) { return true; }

  BindingsUnderKey bindings_;
};

class HeadersMatcher final : public FanoutMatcher {
 public:
  [[nodiscard]] bool accepts(std::string_view /*key*/, const Table& arguments) const override {
    const std::string_view mode = mode_of(arguments);
    return mode == "all" || mode == "any" || mode == "all-with-x" || mode == "any-with-x";
  }

 private:
  static constexpr std::string_view mode_name = "x-match";

  static std::string_view mode_of(const Table& arguments) {
    const Value* mode = find_field(arguments, mode_name);
    if (mode == nullptr) return "all";
    const auto* text = mode->get_if<std::string>();
    return text != nullptr ? std::string_view(*text) : "";
  }

  bool matches(const Binding& binding, Routable& message) override {
    const std::string_view mode = mode_of(binding.arguments);
    const bool any = mode.starts_with("any");
    const bool with_x = mode.ends_with("-with-x");
    for (const Field& wanted : binding.arguments) {
      if (wanted.name == mode_name || (!with_x && wanted.name.starts_with("x-"))) continue;
      const Value* header = find_field(message.message().headers, wanted.name);
      // A null asks only that the header be there.
      const bool agrees = header != nullptr && (wanted.value.get_if<Value::Null>() != nullptr ||
                                                equivalent(wanted.value, *header));
      if (agrees == any) return any;
    }
    return !any;
  }
};

}  // namespace

std::unique_ptr<Matcher> make_matcher(const ExchangeSpec& spec) {
  switch (spec.type) {
    case ExchangeType::Direct: return std::make_unique<DirectMatcher>();
    case ExchangeType::Fanout: return std::make_unique<FanoutMatcher>();
    case ExchangeType::Topic: return std::make_unique<TopicMatcher>();
    case ExchangeType::Headers: return std::make_unique<HeadersMatcher>();
    case ExchangeType::Pattern: return make_pattern_matcher();
    case ExchangeType::ConsistentHash: return make_hash_matcher(spec);
  }
  return nullptr;
}

}  // namespace koine
