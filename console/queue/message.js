// One message in the browser: a line that opens to all that is known of it.
import { reasonOf } from "../lib/api.js";
import { relativeTime } from "../lib/clock.js";
import { h, redraw } from "../lib/dom.js";
import { doorTitle } from "../lib/doors.js";
import { dateAndTime, size } from "../lib/format.js";
import { href, parameter, queuePath } from "../lib/route.js";
import { shortened, untrusted, visible } from "../lib/text.js";
import { button, copyButton, linkButton } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { clientName, queueLink } from "../ui/names.js";
import { badge, facts } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { bodyView } from "./body.js";
import { deathReason } from "./deaths.js";
import { openRedrive } from "./redrive.js";

/** @import { Api } from "../lib/api.js" */
/** @import { Message, MessagePage, Queue } from "../lib/schemas.js" */
/** @import { Tone } from "../ui/parts.js" */
/** @typedef {{api: Api, queue: Queue, changed: () => void}} Holder */

const BODY_SIZE_MAX = 1024 * 1024;
const PREVIEW_LENGTH = 160;

/** @type {Record<Message["state"], [Tone, string]>} */
export const messageStates = {
  ready: ["plain", "Ready"],
  in_flight: ["info", "In flight"],
  backing_off: ["warn", "Backing off"],
  delayed: ["warn", "Delayed"],
  deferred: ["warn", "Deferred"],
  dying: ["bad", "Dying"],
  retained: ["plain", "Retained"],
};

/** @param {Message} message @param {Holder} holder */
function askToDelete({ ref, state }, { api, queue, changed }) {
  const isDelayed = state === "delayed";
  const group = isDelayed ? "" : parameter("group");
  ask({
    title: `${isDelayed ? "Cancel" : "Delete"} message ${ref}?`,
    verb: isDelayed ? "Cancel message" : "Delete",
    destroys: true,
    content: h(
      "p.subtitle",
      "It is gone for good, for ",
      group ? ["the group ", untrusted(group)] : "every group",
      ".",
    ),
    async act() {
      await api.send("DELETE", `${queuePath(queue)}/messages/${encodeURIComponent(ref)}`, {
        group,
      });
      toast(`${isDelayed ? "Cancelled" : "Deleted"} message ${ref}`);
      changed();
    },
  });
}

/** @param {Message} message @param {Holder} holder */
async function loadBody(message, { api, queue }) {
  try {
    const query = { ref: message.ref, group: parameter("group"), body_size: BODY_SIZE_MAX };
    /** @type {MessagePage} */
    const { messages } = await api.get(`${queuePath(queue)}/messages`, query);
    if (messages[0]) Object.assign(message, messages[0]);
    else toast("The message has left the queue");
  } catch (error) {
    toast(visible(reasonOf(error)));
  }
  redraw();
}

/** @param {string | null} text */
const code = (text) => text && h("code", untrusted(text));

/** @param {string} title @param {Record<string, unknown>} values */
function pairs(title, values) {
  const shown = (/** @type {unknown} */ it) =>
    typeof it === "string" && it !== "" ? it : JSON.stringify(it);
  const entries = Object.entries(values);
  return (
    entries.length > 0 && [
      h("h3", title),
      facts(entries.map(([name, it]) => [untrusted(name), code(shown(it))])),
    ]
  );
}

/** @param {NonNullable<Message["dead_letter"]>} death */
const deathFacts = ({ reason, from, group, error, at }) => [
  h("h3", "Dead letter"),
  facts([
    ["Reason", deathReason(reason)],
    ["Died in", [queueLink({ name: from }), group && h("span.tag", untrusted(group))]],
    ["When", dateAndTime(at)],
    ["Error", code(error)],
  ]),
];

/** @param {Message} it */
const messageFacts = (it) => [
  h("h3", "Message"),
  facts([
    ["Id", code(it.id)],
    ["Trace id", code(it.trace_id)],
    ["Came in as", doorTitle(it.format)],
    ["Exchange", code(it.exchange)],
    ["Routing key", code(it.routing_key)],
    ["Ordering key", code(it.ordering_key)],
    ["Stored", dateAndTime(it.stored_at)],
    ["Due", it.due_at !== null && [dateAndTime(it.due_at), ", ", relativeTime(it.due_at)]],
    ["Deliveries", `${it.deliveries}${it.failures > 0 ? ` (${it.failures} failed)` : ""}`],
    ["Held by", it.holder && clientName(it.holder)],
  ]),
];

/** @param {Message} message @param {Holder} holder */
function details(message, holder) {
  const { api, queue, changed } = holder;
  const { id, ref } = message;
  const redrive = () => openRedrive(api, queue, { ref, group: parameter("group") }, changed);
  const canLoadMore = message.is_cut && message.body.length < BODY_SIZE_MAX / 4;
  return h(
    "div.opened",
    h(
      "div",
      h(
        "header",
        h(
          "h3",
          `Body · ${size(message.body_size)}`,
          message.body_encoding === "base64" && " · Base64",
          message.is_cut && " · cut short",
        ),
        canLoadMore && button("Load more", () => loadBody(message, holder), { class: "quiet" }),
        !message.is_cut && copyButton("the body", message.body),
      ),
      bodyView(message),
      h(
        "div.actions",
        linkButton("Trace", href("trace", id ? { id } : { queue: queue.name, ref }), "story"),
        message.dead_letter &&
          message.state === "ready" &&
          button("Redrive", redrive, { icon: "back" }),
        button(
          message.state === "delayed" ? "Cancel" : "Delete",
          () => askToDelete(message, holder),
          { icon: "bin" },
        ),
      ),
    ),
    h(
      "div",
      message.dead_letter && deathFacts(message.dead_letter),
      messageFacts(message),
      pairs("Headers", message.headers),
      pairs("Properties", message.properties),
    ),
  );
}

/** @param {Message} message @param {Holder} holder */
export function messageRow(message, holder) {
  const start = message.body.slice(0, 4 * PREVIEW_LENGTH).replace(/[ \t\r\n]+/g, " ");
  const preview =
    message.body_encoding === "base64" ? `${size(message.body_size)} of binary data` : start;
  return h(
    "details.message",
    { key: message.ref },
    h(
      "summary",
      icon("chevron"),
      h("span.ref", message.ref),
      h("span", badge(...messageStates[message.state])),
      h(
        "code.preview",
        untrusted(shortened(preview, PREVIEW_LENGTH)),
        !preview && h("span.faint", "(empty)"),
      ),
      h(
        "span.age",
        message.due_at !== null && "due ",
        relativeTime(message.due_at ?? message.stored_at),
      ),
    ),
    details(message, holder),
  );
}
