import { relativeTime } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { href, queuePath } from "../lib/route.js";
import { untrusted, visible } from "../lib/text.js";
import { button, field, iconButton, input, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { groupName } from "../ui/names.js";
import { card, emptyState, figure, table } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { condition, syntaxSelect } from "./filter.js";

/** @import { Api } from "../lib/api.js" */
/** @import { Group, QueueDetail } from "../lib/schemas.js" */
/** @import { Column } from "../ui/parts.js" */

/** @param {QueueDetail} queue @param {string} name */
const groupPath = (queue, name) => `${queuePath(queue)}/groups/${encodeURIComponent(name)}`;

/** @param {Api} api @param {QueueDetail} queue @param {() => void} changed */
const askToCreate = (api, queue, changed) =>
  ask({
    title: "New group",
    verb: "Create",
    content: [
      h(
        "p.subtitle",
        "A group gets its own copy of each message, and holds it until it is settled.",
      ),
      h(
        "div.fields",
        field("Name", input("name", { required: true })),
        field(
          "Starts at",
          select(
            [
              ["next", "The next message"],
              ["oldest", "The oldest message"],
            ],
            { name: "start" },
          ),
        ),
        field("Filter", input("expression", { placeholder: 'region == "eu"' })),
        field("Filter syntax", syntaxSelect()),
      ),
    ],
    async act({ name = "", start, syntax, expression }) {
      await api.send("PUT", groupPath(queue, name), { start, ...condition(syntax, expression) });
      toast("The group is there");
      changed();
    },
  });

/** @param {Api} api @param {QueueDetail} queue @param {Group} group @param {() => void} changed */
const askToDelete = (api, queue, group, changed) =>
  ask({
    title: ["Delete the group ", untrusted(group.name), "?"],
    verb: "Delete",
    destroys: true,
    content: h(
      "p.subtitle",
      `It has ${counted(group.ready, "ready message")} and ${counted(group.consumers, "consumer")}. `,
      "Its consumers are cancelled, and messages that only it holds are gone for good.",
    ),
    async act() {
      await api.send("DELETE", groupPath(queue, group.name));
      toast("Deleted the group");
      changed();
    },
  });

/** @param {Api} api @param {QueueDetail} queue @param {() => void} changed */
export function groupsTab(api, queue, changed) {
  /** @type {Column<Group>[]} */
  const columns = [
    {
      title: "Group",
      class: "grow",
      cell: (it) => [
        h("a.name", { href: href(queuePath(queue), { group: it.name }) }, groupName(it.name)),
        !it.durable && h("span.tag", "transient"),
        it.filters.map((filter) => h("p", h("code", untrusted(filter)))),
      ],
    },
    { title: "Ready", class: "number", cell: (it) => figure(it.ready) },
    { title: "In flight", class: "number wide", cell: (it) => figure(it.in_flight) },
    { title: "Waiting", class: "number wide", cell: (it) => figure(it.backing_off + it.deferred) },
    { title: "Consumers", class: "number wide", cell: (it) => figure(it.consumers) },
    {
      title: "Last active",
      class: "number wide",
      cell: (it) =>
        it.last_active_at === null ? h("span.faint", "never") : relativeTime(it.last_active_at),
    },
    {
      title: h("span.unseen", "Actions"),
      class: "tools",
      cell: (it) =>
        it.name !== "" &&
        iconButton("bin", `Delete the group ${visible(it.name)}`, () =>
          askToDelete(api, queue, it, changed),
        ),
    },
  ];
  return card(
    "Every group sees every message",
    button("New group", () => askToCreate(api, queue, changed), { icon: "plus" }),
    queue.groups.length > 0
      ? table(columns, queue.groups, (it) => it.name)
      : emptyState(
          "person",
          "No groups",
          "A subscription or a Kafka group makes one, and so can you.",
        ),
  );
}
