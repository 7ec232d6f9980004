import { FlowMeter } from "../flow/meter.js";
import { flowPicture } from "../flow/picture.js";
import { h } from "../lib/dom.js";
import { counted, duration } from "../lib/format.js";
import { href } from "../lib/route.js";
import { linkButton } from "../ui/controls.js";
import { card, emptyState, pageHeader } from "../ui/parts.js";
import { trafficStats } from "../ui/traffic.js";

/** @import { Context, Page } from "../lib/page.js" */
/** @import { Flow, Overview } from "../lib/schemas.js" */

export const noQueuesYet = () =>
  emptyState(
    "queue",
    "No queues yet",
    "A queue appears when a client declares it or sends to it, through any door.",
    linkButton("Publish a message", href("publish"), "send", "primary"),
    linkButton("Connect a client", href("connect"), "plug"),
  );

/** @param {Overview} overview */
function summary({ queues, exchanges, connections, now, started_at }) {
  const connectionCount = Object.values(connections).reduce((sum, it) => sum + it, 0);
  return [
    counted(queues, "queue"),
    counted(exchanges, "exchange"),
    counted(connectionCount, "connection"),
    `up for ${duration(Math.max(now - started_at, 1000), 0)}`,
  ].join(" · ");
}

/** @param {Flow} flow @param {FlowMeter} meter */
function flowCard(flow, meter) {
  if (flow.queues.length === 0) return card("Flow", null, noQueuesYet());
  const omitted = `${counted(flow.omitted_queues, "quieter queue")} not shown`;
  const aside = [
    flow.omitted_queues > 0 && h("a", { href: href("queues") }, omitted),
    h("span.legend.first", "Moving"),
    h("span.legend.idle", "Idle"),
    h("span.legend.dead", "Dead letters"),
  ];
  return card("Flow", aside, flowPicture(flow, meter));
}

/** @param {Context} context @returns {Page} */
export function overviewPage({ api, history }) {
  /** @type {Flow | null} */
  let flow = null;
  const meter = new FlowMeter();
  return {
    title: () => "Overview",
    async refresh() {
      /** @type {Flow} */
      const latest = await api.get("flow");
      meter.add(latest.edges, performance.now());
      flow = latest;
    },
    view: (overview) => [
      pageHeader("Overview", summary(overview)),
      trafficStats(overview),
      history.charts(),
      flow && flowCard(flow, meter),
    ],
  };
}
