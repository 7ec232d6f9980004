#include <fmt/core.h>

#include "doors/kafka/handlers.h"
#include "doors/kafka/topic_settings.h"

namespace koine::kafka {
namespace {

std::vector<TopicSetting> settings_of_broker(const Settings& settings) {
  return {{"auto.create.topics.enable", settings.auto_create_topics ? "true" : "false"},
          {"broker.id", std::to_string(node_id)},
          {"default.replication.factor", "1"},
          {"delete.topic.enable", "true"},
          {"group.max.session.timeout.ms", std::to_string(Membership::session_timeout_max.count())},
          {"group.min.session.timeout.ms", std::to_string(Membership::session_timeout_min.count())},
          {"log.retention.ms", std::to_string(default_keeping.keep_for.count())},
          {"min.insync.replicas", "1"},
          {"num.partitions", std::to_string(settings.default_partitions)}};
}

Handled<std::vector<TopicSetting>> look_up_settings(Call& call, const Resource& resource) {
  if (resource.type == Resource::broker) return settings_of_broker(call.commons.settings);
  if (resource.type != Resource::topic)
    return Refusal{ErrorCode::InvalidRequest, "Only topics and the broker have settings."};
  Handled<LogHandle> log = call.open(resource.name, std::nullopt);
  KOINE_TRY(log);
  log->hold();
  return settings_of(*log);
}

Handled<> change(Choices& choices, const ConfigValue& config) {
  return choose(choices, config.name, config.value);
}

Handled<> change(Choices& choices, const IncrementalAlterConfigsRequest::Change& step) {
  using Change = IncrementalAlterConfigsRequest::Change;
  if (step.operation == Change::unset) return choose(choices, step.name, std::nullopt);
  if (step.operation == Change::set) return choose(choices, step.name, step.value.value_or(""));
  return Refusal{ErrorCode::InvalidConfig, "No topic setting is a list here: use SET or DELETE."};
}

template <typename Request>
Outcome alter(Call& call, const Request& request, bool keeps_others) {
  AlterConfigsResponse response;
  for (const auto& alteration : request.resources) {
    const Resource& resource = alteration.resource;
    const Verdict* verdict = call.decide([&]() -> Handled<Verdict> {
      if (resource.type != Resource::topic) {
        return Refusal{ErrorCode::InvalidRequest,
                       "The broker's settings are in its configuration file."};
      }
      Handled<LogHandle> log = call.open(resource.name, Right::Configure);
      KOINE_TRY(log);
      Choices choices = keeps_others ? choices_of(*log) : Choices();
      for (const auto& step : alteration.changes) KOINE_TRY(change(choices, step));
      KOINE_TRY(check_fit(*log, choices));
      if (request.is_trial) return Verdict{};
      KOINE_TRY(handled(log->admit_change(), resource.name));
      KOINE_TRY(handled(put_in_force(*log, choices), resource.name));
      return Verdict{};
    });
    if (verdict == nullptr) return Outcome::Stalled;
    response.resources.push_back({verdict->error, verdict->message(), resource});
  }
  return call.answer(response);
}

}  // namespace

Outcome serve(Call& call, DescribeConfigsRequest& request) {
  using Config = DescribeConfigsResponse::Config;
  // The broker has one set of settings, whatever it is called.
  drop_repeats(request.resources, [](const DescribeConfigsRequest::Question& it) {
    return std::pair(it.resource.type, it.resource.type == Resource::topic ? it.resource.name : "");
  });
  std::deque<Handled<std::vector<TopicSetting>>> found;
  DescribeConfigsResponse response;
  for (const auto& [resource, names] : request.resources) {
    const auto& settings = found.emplace_back(look_up_settings(call, resource));
    if (!settings) {
      response.resources.push_back({settings.error().code, settings.error().message, resource});
      continue;
    }
    response.resources.push_back({.resource = resource});
    for (const auto& [name, value, is_chosen] : *settings) {
      if (names && !names->empty() && std::ranges::count(*names, name) == 0) continue;
      response.resources.back().configs.push_back(
          {{name, value},
           resource.type == Resource::broker,
           is_chosen ? Config::from_topic : Config::from_default});
    }
  }
  return call.answer(response);
}

Outcome serve(Call& call, AlterConfigsRequest& request) { return alter(call, request, false); }

Outcome serve(Call& call, IncrementalAlterConfigsRequest& request) {
  return alter(call, request, true);
}

}  // namespace koine::kafka
