// Looks through a queue's messages. A page of them holds still until it is asked for again.
import { h } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { href, hrefWith, parameter } from "../lib/route.js";
import { untrusted, visible } from "../lib/text.js";
import {
  button,
  form,
  iconButton,
  input,
  linkButton,
  searchInput,
  select,
} from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { emptyState, failure, progress } from "../ui/parts.js";
import { backlog } from "../ui/traffic.js";
import { deathReason } from "./deaths.js";
import { condition, syntaxSelect } from "./filter.js";
import { messageRow, messageStates } from "./message.js";
import { openRedrive } from "./redrive.js";
import { Search } from "./search.js";

/** @import { Api } from "../lib/api.js" */
/** @import { View } from "../lib/dom.js" */
/** @import { QueueDetail } from "../lib/schemas.js" */
/** @import { Fields } from "../ui/controls.js" */

const conditionNames = ["group", "state", "search", "filter", "selector", "reason", "from"];

/** They are in the address, so that a search can be linked to. @returns {Fields} */
const conditions = () => Object.fromEntries(conditionNames.map((name) => [name, parameter(name)]));

const isNarrowed = () => conditionNames.some((name) => name !== "group" && parameter(name));

/** @param {QueueDetail} queue @param {(fields: Fields) => void} submit */
function toolbar(queue, submit) {
  const onchange = (/** @type {{target: HTMLSelectElement}} */ event) =>
    event.target.form?.requestSubmit();
  const named = queue.groups.filter((it) => it.name !== "");
  /** @type {[string, string][]} */
  const groups = [
    ["", named.length < queue.groups.length ? "Work group" : "All that is kept"],
    ...named.map((it) => /** @type {[string, string]} */ ([it.name, visible(it.name)])),
  ];
  /** @type {[string, string][]} */
  const states = Object.entries(messageStates).map(([state, [, label]]) => [state, label]);
  return form(
    "form.toolbar",
    submit,
    searchInput("search", "Search bodies and headers", { value: parameter("search") }),
    h(
      "div.joined",
      input("expression", {
        "aria-label": "Filter",
        placeholder: 'Filter: region == "eu"',
        value: parameter("filter") || parameter("selector"),
      }),
      syntaxSelect({
        "aria-label": "Filter syntax",
        value: parameter("selector") ? "selector" : "filter",
      }),
    ),
    select([["", "Any state"], ...states], {
      name: "state",
      "aria-label": "State",
      value: parameter("state"),
      onchange,
    }),
    named.length > 0 &&
      select(groups, { name: "group", "aria-label": "Group", value: parameter("group"), onchange }),
    h("button.button", "Search"),
  );
}

/** A condition that has no field, and a way to drop it. @param {string} name @param {View[]} text */
const chip = (name, ...text) =>
  parameter(name) &&
  h(
    "a.button",
    { href: hrefWith({ [name]: null }), title: "Drop this condition" },
    h("span", text),
    icon("cross"),
  );

/** @param {QueueDetail} queue @param {string} path @param {Search} search */
function nothingFound(queue, path, search) {
  if (search.next !== null) return emptyState("search", "Stopped", "Next goes on from here.");
  if (isNarrowed()) {
    const help = `Looked at ${counted(search.scanned, "message")}.`;
    return emptyState(
      "search",
      "No message matches",
      help,
      linkButton("Clear the search", href(path)),
    );
  }
  const publish = linkButton("Publish a message", href("publish", { queue: queue.name }), "send");
  return emptyState(
    "tray",
    "No messages",
    "What arrives shows here. Looking changes nothing.",
    publish,
  );
}

/** @param {Api} api @param {string} path @param {() => void} pollNow */
export function messageBrowser(api, path, pollNow) {
  let search = new Search();
  /** The conditions that `search` is for. */
  let searchedFor = "";
  /** Where each page after the first starts, up to this one. @type {string[]} */
  let cursors = [];
  /** The last complete page, which stays while the next is quickly fetched. @type {Search | null} */
  let previous = null;

  function reload() {
    if (!search.isRunning) previous = search;
    search.isStopped ||= search.isRunning;
    search = new Search();
    search.run(api, path, conditions(), cursors.at(-1) ?? null);
  }

  /** @param {string[]} to */
  function turnTo(to) {
    cursors = to;
    reload();
  }

  function changed() {
    reload();
    pollNow();
  }

  /** @param {Fields} fields */
  function submit({ syntax, expression, ...fields }) {
    const before = location.hash;
    location.hash = hrefWith({
      ...fields,
      filter: null,
      selector: null,
      ...condition(syntax, expression),
    });
    if (location.hash === before) turnTo([]);
  }

  /** @param {QueueDetail} queue @param {Search} shown */
  function footer(queue, shown) {
    const { next, isRunning } = search;
    const { state, ...which } = conditions();
    const canRedrive = shown.messages.some((it) => it.dead_letter) && (!state || state === "ready");
    const redrive = () => openRedrive(api, queue, which, changed);
    return h(
      "footer",
      h(
        "div.actions",
        iconButton("refresh", "Look again", reload),
        h(
          "span",
          { role: "status" },
          `Page ${count(cursors.length + 1)} · ${counted(shown.messages.length, "message")}`,
        ),
      ),
      h(
        "div.actions",
        canRedrive &&
          button(isNarrowed() ? "Redrive matches" : "Redrive all", redrive, { icon: "back" }),
        button("Previous", () => turnTo(cursors.slice(0, -1)), { isOff: cursors.length === 0 }),
        button("Next", () => next && turnTo([...cursors, next]), {
          isOff: isRunning || next === null,
        }),
      ),
    );
  }

  /** @param {QueueDetail} queue */
  function view(queue) {
    const isSlow = search.isRunning && search.next !== null;
    const shown = search.isRunning && !isSlow ? (previous ?? search) : search;
    const isEmpty = !shown.isRunning && !shown.failure && shown.messages.length === 0;
    const stop = button("Stop", () => (search.isStopped = true));
    return h(
      "section.card.browser",
      { tabindex: -1, "aria-label": "Messages", "aria-busy": search.isRunning },
      toolbar(queue, submit),
      h(
        "div.chips",
        chip("reason", deathReason(parameter("reason"))),
        chip("from", "Died in ", untrusted(parameter("from"))),
      ),
      failure(shown.failure),
      isSlow && progress("Searching", search, stop),
      shown.messages.map((message) => messageRow(message, { api, queue, changed })),
      isEmpty && nothingFound(queue, path, shown),
      footer(queue, shown),
    );
  }

  return {
    view,
    reload: () => searchedFor && turnTo([]),
    /** Searches if the address asks for something new, or an empty queue has filled. @param {QueueDetail} queue */
    follow(queue) {
      const asked = JSON.stringify(conditions());
      const wasEmpty =
        !search.isRunning &&
        !search.failure &&
        search.messages.length === 0 &&
        !isNarrowed() &&
        cursors.length === 0;
      if (asked !== searchedFor || (wasEmpty && backlog(queue) + queue.rates.published > 0))
        turnTo([]);
      searchedFor = asked;
    },
  };
}
