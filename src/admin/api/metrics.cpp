#include <boost/algorithm/string/replace.hpp>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "admin/api/routes.h"
#include "admin/api/views.h"
#include "base/text.h"
#include "base/version.h"
#include "core/state.h"

namespace koine::admin::api {

namespace {

/// For each host. The totals count the others too.
constexpr std::size_t measured_queues_max = 10'000;

using MetricLabels = std::vector<prometheus::ClientMetric::Label>;

/// Gathers samples in any order, and gives each family's together.
class Exposition {
 public:
  void add(const std::string& name, prometheus::MetricType type, std::string_view help,
           const MetricLabels& labels, double value) {
    std::string& text = families_[name];
    std::vector<prometheus::MetricFamily> one{
        {name,
         text.empty() ? std::string(help) : "",
         type,
         {{.label = labels, .counter = {value}, .gauge = {value}}}}};
    const std::string lines = prometheus::TextSerializer().Serialize(one);
    // Each starts with the family's type, which may stand only once.
    text.append(lines, text.empty() ? 0 : lines.find('\n') + 1);
  }

  void add_gauge(const std::string& name, std::string_view help, const MetricLabels& labels,
                 std::uint64_t value) {
    add(name, prometheus::MetricType::Gauge, help, labels, static_cast<double>(value));
  }

  void add_counts(const std::string& prefix, const MetricLabels& labels, const Meter& meter) {
    for (const auto& [name, field] : tally_fields) {
      add(fmt::format("{}messages_{}_total", prefix, name), prometheus::MetricType::Counter,
          "Messages since the broker started.", labels, static_cast<double>(meter.tally().*field));
    }
  }

  void add_depth(const std::string& prefix, MetricLabels labels, const Depth& depth,
                 std::uint64_t delayed) {
    add_gauge(prefix + "consumers", "Consumers that are subscribed.", labels, depth.consumers);
    labels.push_back({"state", ""});
    for (const auto& [state, count] : {std::pair{"ready", depth.ready},
                                       {"in_flight", depth.in_flight},
                                       {"backing_off", depth.backing_off},
                                       {"deferred", depth.deferred},
                                       {"delayed", delayed}}) {
      labels.back().value = state;
      add_gauge(prefix + "messages", "Messages that are not settled.", labels, count);
    }
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [name, lines] : families_) all += lines;
    return all;
  }

 private:
  std::map<std::string, std::string> families_;
};

/// Backslashes are doubled first, so that no two names come out alike.
std::string label_of(std::string_view name) {
  return printable(boost::algorithm::replace_all_copy(std::string(name), "\\", "\\\\"));
}

class Scrape {
 public:
  Outcome go_on(Call& call) {
    for (const std::string& name : call.hosts_here()) {
      if (name < host_) continue;
      const Handled<Visit*> visit = call.visit(name);
      KOINE_TRY(visit);
      if (name != host_) {
        host_ = name;
        part_ = {};
      }
      KOINE_TRY(add_host(call, (*visit)->operate()));
    }
    out_.add_gauge("koine_build_info", "The broker's version.",
                   {{"version", std::string(version())}}, 1);
    out_.add_gauge("koine_start_time_seconds", "When the broker started.", {},
                   std::chrono::system_clock::to_time_t(call.broker().started_at));
    return Reply{200, "text/plain; version=0.0.4; charset=utf-8", out_.text()};
  }

 private:
  /// How far it has come in one host.
  struct Part {
    Id next = 0;
    std::uint64_t queue_count = 0;
    std::size_t group_count = 0;
    Depth depth;
  };

  Handled<> add_host(const Call& call, OperatorHandle host) {
    const MetricLabels labels{{"vhost", label_of(host_)}};
    const auto& queues = host.state().queues();
    for (auto next = queues.lower_bound(part_.next); next != queues.end(); ++next) {
      if (call.is_slice_over() && next->first > part_.next) {
        part_.next = next->first;
        return call.pause();
      }
      if (host.may_see(*next->second)) add_queue(*next->second, labels);
    }
    out_.add_counts("koine_", labels, host.meter());
    out_.add_depth("koine_", labels, part_.depth, host.state().delayed().size());
    out_.add_gauge("koine_queues", "Queues that exist.", labels, part_.queue_count);
    out_.add_gauge("koine_disk_full", "1 while messages are refused for lack of space.", labels,
                   host.is_disk_full() ? 1 : 0);
    const auto add_counter = [&](const char* name, const char* help, std::uint64_t count) {
      out_.add(name, prometheus::MetricType::Counter, help, labels, static_cast<double>(count));
    };
    add_counter("koine_identities_forgotten_early_total",
                "Ids that left a de-duplication window for lack of room.",
                host.state().identities().forgotten_early_count());
    const OperatorHandle::DiskUse disk = host.disk_use();
    add_counter("koine_commits_total", "Batches that have been synced.", disk.commit_count);
    add_counter("koine_committed_bytes_total", "Their size.", disk.committed_size);
    add_counter("koine_damaged_total", "Messages that were found damaged, and dropped.",
                disk.damaged_count);
    DoorCounts doors;
    for (const auto& [id, party] : host.parties()) count_door(doors, party->door);
    for (const auto& [door, count] : doors) {
      if (door != api_door)
        out_.add_gauge("koine_connections", "Clients that are connected.",
                       {labels.front(), {"door", std::string(door)}}, count);
    }
    return {};
  }

  void add_queue(const Queue& queue, MetricLabels labels) {
    const Depth depth = depth_of(queue);
    part_.depth += depth;
    if (++part_.queue_count > measured_queues_max) return;
    labels.push_back({"queue", label_of(queue.name)});
    out_.add_counts("koine_queue_", labels, queue.meter);
    out_.add_depth("koine_queue_", labels, depth, queue.tickets.size());
    labels.push_back({"group", ""});
    for (const auto& group : queue.groups) {
      if (group->name.empty() || group->is_keeper() || !group->durable ||
          ++part_.group_count > measured_queues_max)
        continue;
      labels.back().value = label_of(group->name);
      out_.add_gauge("koine_group_backlog", "Messages that a named group has not settled.", labels,
                     depth_of(*group).total());
    }
  }

  Exposition out_;
  std::string host_;
  Part part_;
};

}  // namespace

Outcome get_metrics(Call& call) { return call.state<Scrape>().go_on(call); }

}  // namespace koine::admin::api
