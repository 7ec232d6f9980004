// One queue: why it stands as it does, and tabs for what is in it and on it.
import { ApiError } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, words } from "../lib/format.js";
import { href, parameter } from "../lib/route.js";
import { untrusted } from "../lib/text.js";
import { button, linkButton } from "../ui/controls.js";
import { statusBadge } from "../ui/names.js";
import { emptyState, pageHeader } from "../ui/parts.js";
import { TrafficHistory, trafficStats } from "../ui/traffic.js";
import { messageBrowser } from "./browser.js";
import { consumersTab } from "./consumers.js";
import { groupsTab } from "./groups.js";
import { askToPurge } from "./purge.js";
import { countsCard, rulesTab } from "./rules.js";
import { whyView } from "./why.js";

/** @import { View } from "../lib/dom.js" */
/** @import { Context, Page } from "../lib/page.js" */
/** @import { Finding, QueueDetail } from "../lib/schemas.js" */

/** Gives `instead` if the API refuses with `status`. @template T @param {number} status @param {T} instead */
const unless = (status, instead) => (/** @type {unknown} */ error) => {
  if (error instanceof ApiError && error.status === status) return instead;
  throw error;
};

/** @param {QueueDetail} queue */
const summary = (queue) => [
  `${queue.durable ? "Durable" : "Transient"} ${queue.kind}`,
  queue.partitions > 1 && ` · ${counted(queue.partitions, "partition")}`,
  queue.takes_dead_letters && " · takes dead letters",
  queue.policy && [" · policy ", untrusted(queue.policy)],
];

const gone = () =>
  emptyState(
    "search",
    "There is no such queue",
    "It may have been deleted, or be in another virtual host.",
    linkButton("Show all queues", href("queues")),
  );

/** @param {Context} context @param {string} path @returns {Page} */
export function queuePage({ api, pollNow }, path) {
  /** Undefined until it is known, and null if there is none. @type {QueueDetail | null | undefined} */
  let current;
  /** @type {Finding[]} */
  let findings = [];
  const history = new TrafficHistory();
  const browser = messageBrowser(api, path, pollNow);
  const changed = () => {
    browser.reload();
    pollNow();
  };

  /** @type {Record<string, (queue: QueueDetail) => View>} */
  const tabs = {
    messages: browser.view,
    consumers: consumersTab,
    groups: (queue) => groupsTab(api, queue, changed),
    activity: (queue) => [history.charts(), countsCard(queue)],
    rules: rulesTab,
  };
  const openTab = () => (Object.hasOwn(tabs, parameter("tab")) ? parameter("tab") : "messages");

  /** @param {QueueDetail} queue */
  function tabLinks(queue) {
    /** @type {Record<string, number>} */
    const sizes = {
      consumers: queue.groups.reduce((sum, it) => sum + it.consumers, 0),
      groups: queue.groups.length,
    };
    const links = Object.keys(tabs).map((tab) =>
      h(
        "a",
        { href: href(path, { tab }), "aria-current": tab === openTab() && "true" },
        words(tab),
        Boolean(sizes[tab]) && h("span.tag", sizes[tab]),
      ),
    );
    return h("nav.tabs", { "aria-label": "Parts of the queue" }, links);
  }

  /** @param {QueueDetail} queue */
  const view = (queue) => [
    pageHeader(
      [untrusted(queue.name), statusBadge(queue)],
      summary(queue),
      linkButton("Publish", href("publish", { queue: queue.name }), "send"),
      button("Purge", () => askToPurge(api, queue, changed), { icon: "bin" }),
    ),
    whyView(findings),
    trafficStats(queue),
    tabLinks(queue),
    h("div.page", { key: openTab() }, tabs[openTab()]?.(queue)),
  ];

  return {
    title: () => current?.name ?? "Queue",
    async refresh() {
      current = await api.get(path).catch(unless(404, null));
      if (!current) return;
      history.add(current);
      if (openTab() === "messages") browser.follow(current);
      // A user who may only write to the queue sees the rest of the page.
      ({ findings } = await api.get(`${path}/why`).catch(unless(403, { findings: [] })));
    },
    view: () => (current === null ? gone() : current && view(current)),
  };
}
