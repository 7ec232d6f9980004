import { relativeTime } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { href } from "../lib/route.js";
import { untrusted, visible } from "../lib/text.js";
import { linkButton } from "../ui/controls.js";
import { clientName, groupName } from "../ui/names.js";
import { badge, emptyState, figure, table } from "../ui/parts.js";

/** @import { Consumer, QueueDetail } from "../lib/schemas.js" */
/** @import { Column, Tone } from "../ui/parts.js" */

/** @type {Record<Consumer["state"], [Tone, string]>} */
const states = {
  ready: ["good", "Ready"],
  full: ["warn", "Prefetch full"],
  no_credit: ["warn", "No credit"],
  not_reading: ["bad", "Not reading"],
  resting: ["plain", "Resting"],
  standby: ["plain", "Standby"],
};

/** @type {Column<Consumer & {group: string}>[]} */
const columns = [
  {
    title: "Consumer",
    class: "grow",
    cell: (it) => [
      h("p.name", clientName(it.client)),
      h("p.faint.one-line", { title: visible(it.name) }, untrusted(it.name)),
      it.filter && h("p", h("code", untrusted(it.filter))),
    ],
  },
  { title: "Group", class: "wide", cell: (it) => groupName(it.group) },
  { title: "State", cell: (it) => badge(...states[it.state]) },
  {
    title: "Unsettled",
    class: "number",
    cell: (it) => [
      figure(it.unsettled),
      it.prefetch !== null && h("span.faint", ` / ${count(it.prefetch)}`),
    ],
  },
  { title: "Priority", class: "number wide", cell: (it) => figure(it.priority) },
  { title: "Delivered", class: "number wide", cell: (it) => figure(it.delivered) },
  { title: "Joined", class: "number wide", cell: (it) => relativeTime(it.since) },
];

/** @param {QueueDetail} queue */
export function consumersTab({ groups }) {
  const rows = groups.flatMap(({ name, members }) => members.map((it) => ({ ...it, group: name })));
  return h(
    "section.card",
    rows.length > 0
      ? table(columns, rows, (it) => JSON.stringify([it.group, it.name, it.client.address]))
      : emptyState(
          "person",
          "No consumers",
          "Clients that subscribe show here. Those that poll, as SQS, Redis and Kafka clients do, are not listed.",
          linkButton("Connect a client", href("connect"), "plug"),
        ),
  );
}
