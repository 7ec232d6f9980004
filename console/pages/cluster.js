import { h } from "../lib/dom.js";
import { counted, size } from "../lib/format.js";
import { href } from "../lib/route.js";
import { untrusted } from "../lib/text.js";
import { badge, card, emptyState, figure, notice, pageHeader, table } from "../ui/parts.js";

/** @import { Context, Page } from "../lib/page.js" */
/** @import { Cluster } from "../lib/schemas.js" */

/** @param {Cluster} cluster */
const brokers = (cluster) =>
  table(
    [
      {
        title: "Name",
        class: "grow",
        cell: (it) => untrusted(it.name),
      },
      {
        title: "State",
        cell: (it) =>
          it.is_taking ? badge("good", "Ready") : badge("warn", "Starting or stopping"),
      },
      { title: "Address", class: "wide", cell: (it) => untrusted(it.address) },
      {
        title: "Hosts",
        class: "number",
        cell: (it) => figure(cluster.hosts.filter((host) => host.owner === it.name).length),
      },
    ],
    cluster.brokers,
    (it) => `${it.name} ${it.address}`,
  );

/** @param {Cluster} cluster */
const hosts = (cluster) =>
  table(
    [
      {
        title: "Name",
        class: "grow",
        cell: (it) => h("a.name", { href: href("", { vhost: it.name }) }, untrusted(it.name)),
      },
      {
        title: "Owner",
        cell: (it) => (it.owner === null ? badge("bad", "None") : untrusted(it.owner)),
      },
      { title: "Epoch", class: "number wide", cell: (it) => figure(it.epoch) },
      {
        title: ["Lag at ", untrusted(cluster.broker)],
        class: "number wide",
        cell: (it) => !it.is_here && figure(it.lag_bytes, size),
      },
    ],
    cluster.hosts,
    (it) => it.name,
  );

/** @param {Cluster} cluster */
const clusterView = (cluster) => [
  pageHeader(
    "Cluster",
    `${counted(cluster.brokers.length, "broker")} · ${counted(cluster.hosts.length, "virtual host")}`,
  ),
  !cluster.has_standby &&
    notice(
      "warn",
      h("strong", "PostgreSQL has no synchronous standby. "),
      "Confirmed messages can be lost with its machine.",
    ),
  card("Brokers", null, brokers(cluster)),
  card("Virtual hosts", null, hosts(cluster)),
];

const alone = () =>
  emptyState("cluster", "This broker is alone", "Brokers that share a PostgreSQL are a cluster.");

/** @param {Context} context @returns {Page} */
export function clusterPage({ api }) {
  /** @type {Cluster | null} */
  let cluster = null;
  return {
    title: () => "Cluster",
    async refresh() {
      cluster = await api.get("cluster");
    },
    view: () => cluster && (cluster.is_clustered ? clusterView(cluster) : alone()),
  };
}
