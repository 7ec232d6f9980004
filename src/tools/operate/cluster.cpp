#include <algorithm>

#include "base/text.h"
#include "tools/operate/commands.h"
#include "tools/operate/context.h"
#include "tools/operate/table.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

Table table_of_brokers(const Json& cluster) {
  Table table({{"BROKER", Fit::Cut},
               {"STATE"},
               {"HOSTS", Fit::Number},
               {"ADDRESS", Fit::Cut, true},
               {"", Fit::Whole, true}});
  for (const Json& broker : cluster.at("brokers")) {
    const Json& name = broker.at("name");
    const auto owned = std::ranges::count_if(
        cluster.at("hosts"), [&name](const Json& host) { return host.at("owner") == name; });
    table.add({plain(name),
               broker.at("is_taking").get<bool>() ? Cell("ready", Tone::Good)
                                                  : Cell("starting or stopping", Tone::Warning),
               std::to_string(owned), text_at(broker, "address"),
               Cell(name == cluster.at("broker") ? "this one" : "", Tone::Faint)});
  }
  return table;
}

Table table_of_owners(const Json& cluster) {
  Table table({{"VIRTUAL HOST", Fit::Cut},
               {"OWNER", Fit::Cut},
               {"EPOCH", Fit::Number},
               {"BYTES BEHIND", Fit::Number, true}});
  for (const Json& host : cluster.at("hosts")) {
    const Json& owner = host.at("owner");
    table.add({text_at(host, "name"),
               owner.is_null() ? Cell("none", Tone::Bad) : Cell(plain(owner)),
               number_at(host, "epoch"),
               host.at("is_here").get<bool>() ? "" : number_at(host, "lag_bytes")});
  }
  return table;
}

std::string cluster_warning(const Screen& screen, const Json& cluster) {
  if (!cluster.at("has_lease").get<bool>()) {
    const std::string text = fmt::format(
        "{} has no lease, so it serves no client, and the above may be out of date. Its log says "
        "what is wrong with PostgreSQL.",
        in_quotes(text_at(cluster, "broker")));
    return '\n' + screen.paragraph(text, Tone::Bad);
  }
  if (cluster.at("has_standby").get<bool>()) return {};
  return '\n' + screen.paragraph(
                    "PostgreSQL has no synchronous standby, so confirmed messages can be lost "
                    "with its machine.",
                    Tone::Warning);
}

}  // namespace

Result<void> show_cluster(Context& context, const ClusterOptions& /*options*/) {
  const Result<Json> cluster = context.api.call({.path = "/api/v1/cluster"});
  KOINE_TRY(cluster);
  if (!cluster->at("is_clustered").get<bool>()) {
    return context.tell(*cluster,
                        "This broker is alone, with its journal in files. Brokers that are given "
                        "the same `koine serve --journal postgresql://...` are a cluster.");
  }
  const Screen& screen = context.screen;
  return context.report(*cluster, table_of_brokers(*cluster).text(screen) + '\n' +
                                      table_of_owners(*cluster).text(screen) +
                                      cluster_warning(screen, *cluster));
}

}  // namespace koine::operate
