#include "doors/kafka/topic_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace koine::kafka {
namespace {

constexpr std::string_view setting_note_prefix = "kafka/config/";
constexpr std::string_view retention_time = "retention.ms";
constexpr std::string_view retention_size = "retention.bytes";
constexpr std::size_t default_batch_size_max = 1'048'588;

struct Rule {
  std::string_view name;
  std::string_view fallback;
  /// Between bars. If there are none, it takes a number of at least `min`.
  std::string_view words;
  std::int64_t min = 0;
  /// Why it takes less than Kafka's does.
  std::string_view excuse;
};

constexpr std::array setting_rules{
    Rule{"cleanup.policy", "delete", "delete", 0, "Koine does not compact topics."},
    Rule{"max.message.bytes", "1048588"},
    Rule{"message.timestamp.type", "CreateTime", "CreateTime|LogAppendTime"},
    Rule{"min.insync.replicas", "1", "1", 0,
         "Koine keeps one copy, which it syncs before it answers."},
    Rule{retention_size, "-1", "", -1},
    Rule{retention_time, "604800000", "", -1},
    // These tune Kafka's own files, which no client can see. They are only kept and shown.
    Rule{"compression.type", "producer", "producer|uncompressed|gzip|snappy|lz4|zstd"},
    Rule{"delete.retention.ms", "86400000"},
    Rule{"file.delete.delay.ms", "60000"},
    Rule{"flush.messages", "1", "", 1},
    Rule{"flush.ms", "0"},
    Rule{"index.interval.bytes", "4096"},
    Rule{"preallocate", "false", "true|false"},
    Rule{"segment.bytes", "1073741824", "", 1},
    Rule{"segment.index.bytes", "10485760", "", 1},
    Rule{"segment.jitter.ms", "0"},
    Rule{"segment.ms", "604800000", "", 1},
    Rule{"unclean.leader.election.enable", "false", "true|false"},
};

bool allows(const Rule& rule, std::string_view value) {
  if (rule.words.empty()) return parse_integer<std::int64_t>(value) >= rule.min;
  return value.find('|') == std::string_view::npos &&
         fmt::format("|{}|", rule.words).find(fmt::format("|{}|", value)) != std::string::npos;
}

std::optional<std::int64_t> chosen_number(const Choices& choices, std::string_view name) {
  const auto found = choices.find(name);
  return found == choices.end() ? std::nullopt : parse_integer<std::int64_t>(found->second);
}

bool changes(const Choices& before, const Choices& after, std::string_view name) {
  return chosen_number(before, name) != chosen_number(after, name);
}

/// What is in force, which another door may have decided.
std::string unchosen_value(const LogHandle& log, const Rule& rule) {
  if (rule.name != retention_time) return std::string(rule.fallback);
  const std::optional<Millis> age =
      log.keeping() ? log.keeping()->max_age : log.spec().rules.max_age;
  return std::to_string(age ? age->count() : -1);
}

void apply_retention(LogHandle& log, const Choices& before, const Choices& after) {
  if (!changes(before, after, retention_time) && !changes(before, after, retention_size)) return;
  Keeping keeping = log.keeping().value_or(Keeping{unworked_time});
  if (changes(before, after, retention_time)) {
    const std::optional<std::int64_t> time = chosen_number(after, retention_time);
    const bool is_for_ever = time && (*time < 0 || *time >= duration_max.count());
    keeping.keep_for =
        is_for_ever ? duration_max : Millis(time.value_or(default_keeping.keep_for.count()));
    keeping.max_age = is_for_ever ? std::nullopt : std::optional(keeping.keep_for);
    keeping.spares_work = !time;
  }
  const std::int64_t size = chosen_number(after, retention_size).value_or(-1);
  keeping.partition_bytes = size < 0 ? std::nullopt : std::optional<std::uint64_t>(size);
  log.set_keeping(keeping);
}

}  // namespace

Choices choices_of(const LogHandle& log) {
  Choices choices;
  for (auto note = log.notes().lower_bound(setting_note_prefix);
       note != log.notes().end() && note->first.starts_with(setting_note_prefix); ++note) {
    choices.emplace(note->first.substr(setting_note_prefix.size()), note->second);
  }
  return choices;
}

std::vector<TopicSetting> settings_of(const LogHandle& log) {
  const Choices choices = choices_of(log);
  std::vector<TopicSetting> settings;
  for (const Rule& rule : setting_rules) {
    const auto chosen = choices.find(rule.name);
    const bool is_chosen = chosen != choices.end();
    settings.push_back(
        {rule.name, is_chosen ? chosen->second : unchosen_value(log, rule), is_chosen});
  }
  return settings;
}

Handled<> choose(Choices& choices, std::string_view name, std::optional<std::string_view> value) {
  const auto* rule = std::ranges::find(setting_rules, name, &Rule::name);
  if (rule == setting_rules.end()) {
    return Refusal{ErrorCode::InvalidConfig,
                   fmt::format("Koine has no topic setting {}.", in_quotes(name))};
  }
  if (!value) {
    choices.erase(std::string(name));
    return {};
  }
  if (!allows(*rule, *value) || value->size() > name_size_max) {
    const std::string allowed =
        rule->words.empty() ? fmt::format("a number from {}", rule->min) : std::string(rule->words);
    return Refusal{ErrorCode::InvalidConfig,
                   fmt::format("{} must be {}, not {}.{}{}", name, allowed, in_quotes(*value),
                               rule->excuse.empty() ? "" : " ", rule->excuse)};
  }
  choices[std::string(name)] = *value;
  return {};
}

Handled<> check_fit(const LogHandle& log, const Choices& choices) {
  if (log.spec().kind != QueueKind::Log ||
      (!choices.contains(retention_time) && !choices.contains(retention_size)))
    return {};
  return Refusal{ErrorCode::InvalidConfig,
                 "This topic is a stream, whose retention is set by its arguments or a policy."};
}

Answer<void> put_in_force(LogHandle& log, const Choices& choices) {
  const Choices before = choices_of(log);
  const auto note_of = [](std::string_view name) {
    return std::string(setting_note_prefix).append(name);
  };
  for (const auto& [name, value] : choices) KOINE_TRY(log.set_note(note_of(name), value));
  for (const auto& [name, value] : before) {
    if (!choices.contains(name)) KOINE_TRY(log.set_note(note_of(name), std::nullopt));
  }
  apply_retention(log, before, choices);
  return {};
}

std::size_t batch_size_max(const LogHandle& log) {
  return parse_integer<std::size_t>(log.note("kafka/config/max.message.bytes").value_or(""))
      .value_or(default_batch_size_max);
}

bool uses_append_time(const LogHandle& log) {
  return log.note("kafka/config/message.timestamp.type") == "LogAppendTime";
}

}  // namespace koine::kafka
