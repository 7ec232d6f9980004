import { h } from "../lib/dom.js";
import { count, counted, rate } from "../lib/format.js";
import { href, hrefWith, parameter } from "../lib/route.js";
import { untrusted } from "../lib/text.js";
import { button, linkButton, searchInput, withValue } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { queueLink, statusBadge } from "../ui/names.js";
import { emptyState, figure, pageHeader, table } from "../ui/parts.js";
import { waiting } from "../ui/traffic.js";
import { noQueuesYet } from "./overview.js";

/** @import { Context, Page } from "../lib/page.js" */
/** @import { Queue, QueueList } from "../lib/schemas.js" */
/** @import { Column } from "../ui/parts.js" */

const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 200;

const currentSort = () => parameter("sort") || "name";
const currentOffset = () => Number(parameter("offset")) || 0;

/** @param {string} title @param {string} sort @returns {Pick<Column<Queue>, "title" | "sorted">} */
const sortable = (title, sort) => ({
  title: h(
    "a.sort",
    { href: hrefWith({ sort, offset: null }), title: `Sort by ${sort}` },
    title,
    icon("down"),
  ),
  sorted: sort === currentSort() && (sort === "name" ? "ascending" : "descending"),
});

/** @returns {Column<Queue>[]} */
const columns = () => [
  {
    ...sortable("Name", "name"),
    class: "grow",
    cell: (it) => [queueLink(it), it.kind !== "queue" && h("span.tag", it.kind)],
  },
  { title: "Status", cell: statusBadge },
  { ...sortable("Ready", "backlog"), class: "number", cell: (it) => figure(it.ready) },
  { title: "In flight", class: "number wide", cell: (it) => figure(it.in_flight) },
  { title: "Waiting", class: "number wide", cell: (it) => figure(waiting(it)) },
  { title: "Consumers", class: "number wide", cell: (it) => figure(it.consumers) },
  {
    ...sortable("In/s", "rate"),
    class: "number wide",
    cell: (it) => figure(it.rates.published, rate),
  },
  { title: "Out/s", class: "number wide", cell: (it) => figure(it.rates.delivered, rate) },
];

/** @param {QueueList} list */
function pager({ queues, total }) {
  const offset = currentOffset();
  const go = (/** @type {number} */ to) => () => (location.hash = hrefWith({ offset: to || null }));
  return h(
    "footer",
    `${count(offset + 1)} to ${count(offset + queues.length)} of ${count(total)}`,
    h(
      "div.actions",
      button("Previous", go(Math.max(offset - PAGE_SIZE, 0)), { isOff: offset === 0 }),
      button("Next", go(offset + PAGE_SIZE), { isOff: offset + queues.length >= total }),
    ),
  );
}

/** @param {QueueList} list @param {string} search */
function listing(list, search) {
  if (list.queues.length > 0) {
    return [
      table(columns(), list.queues, (it) => it.url_name),
      list.total > list.queues.length && pager(list),
    ];
  }
  const showAll = linkButton("Show all queues", href("queues"));
  if (list.total > 0)
    return emptyState("queue", "The list ends earlier", "Some queues have gone.", showAll);
  if (!search) return noQueuesYet();
  return emptyState(
    "search",
    "No queue matches",
    ["No name has “", untrusted(search), "” in it."],
    showAll,
  );
}

/** @param {Context} context @returns {Page} */
export function queuesPage({ api }) {
  /** @type {{list: QueueList, search: string} | null} */
  let shown = null;
  let typingTimer = 0;
  api.signal.addEventListener("abort", () => clearTimeout(typingTimer));

  const oninput = withValue((search) => {
    clearTimeout(typingTimer);
    typingTimer = setTimeout(
      () => location.replace(hrefWith({ search, offset: null })),
      TYPING_PAUSE_MS,
    );
  });

  return {
    title: () => "Queues",
    async refresh() {
      const search = parameter("search");
      const query = { search, sort: currentSort(), offset: currentOffset(), limit: PAGE_SIZE };
      shown = { list: await api.get("queues", query), search };
    },
    view: (overview) => [
      pageHeader(
        "Queues",
        counted(overview.queues, "queue"),
        searchInput("search", "Find a queue", { value: parameter("search"), oninput }),
      ),
      shown && h("section.card", listing(shown.list, shown.search)),
    ],
  };
}
