import { reasonOf } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { isJson, parseExactly } from "../lib/json.js";
import { href, parameter } from "../lib/route.js";
import { untrusted } from "../lib/text.js";
import { field, form, input, select, submitButton, withValue } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { queueLink } from "../ui/names.js";
import { failure, notice, pageHeader } from "../ui/parts.js";

/** @import { View } from "../lib/dom.js" */
/** @import { Context, Page } from "../lib/page.js" */
/** @import { QueueList } from "../lib/schemas.js" */
/** @import { Fields } from "../ui/controls.js" */

const SUGGESTIONS_MAX = 200;

/** @param {string} text */
function headersFrom(text) {
  if (text.trim() === "") return undefined;
  if (isJson(text) && text.trim().startsWith("{")) return parseExactly(text);
  throw new Error('The headers must be a JSON object, such as {"region": "eu"}.');
}

/** What is undefined is not sent. @param {Fields} fields */
function requestFrom({ body = "", headers = "", ...fields }) {
  /** @param {string | undefined} text @param {number} scale */
  const number = (text, scale) => (text ? Math.round(Number(text) * scale) : undefined);
  const isDocument = /^\s*[{[]/.test(body) && isJson(body);
  return {
    queue: fields.queue,
    exchange: fields.exchange,
    routing_key: fields.routing_key,
    body,
    body_encoding: fields.body_encoding,
    headers: headersFrom(headers),
    message_id: fields.message_id || undefined,
    correlation_id: fields.correlation_id || undefined,
    content_type: fields.content_type || (isDocument ? "application/json" : undefined),
    priority: number(fields.priority, 1),
    delay_ms: number(fields.delay, 1000),
    ttl_ms: number(fields.ttl, 1000),
  };
}

/** @param {string | undefined} queue @param {{routed: boolean, message_id: string}} answer */
function receipt(queue, { routed, message_id }) {
  if (!routed)
    return notice("warn", h("strong", "No queue took it. "), "No binding of the exchange matches.");
  return notice(
    "good",
    h("strong", "Published "),
    h("code", untrusted(message_id)),
    queue && [" to ", queueLink({ name: queue })],
    ". ",
    h("a", { href: href("trace", { id: message_id }) }, "Trace it"),
  );
}

/** @param {string} name @param {number} rows @param {string} placeholder */
const textArea = (name, rows, placeholder) =>
  h("textarea", { name, rows, placeholder, spellcheck: "false" });

function moreOptions() {
  const seconds = { type: "number", min: 0, step: "any" };
  return h(
    "details.more",
    h("summary", icon("chevron"), "More options"),
    h(
      "div.fields",
      field("Message id", input("message_id", { placeholder: "A new one" })),
      field("Correlation id", input("correlation_id")),
      field("Content type", input("content_type", { placeholder: "JSON is recognised" })),
      field("Priority", input("priority", { type: "number", min: 0, max: 255 })),
      field("Delay, in seconds", input("delay", seconds)),
      field("Time to live, in seconds", input("ttl", seconds)),
      field(
        "Encoding",
        select(
          [
            ["text", "Text"],
            ["base64", "Base64"],
          ],
          { name: "body_encoding" },
        ),
      ),
    ),
  );
}

/** @param {Context} context @returns {Page} */
export function publishPage({ api }) {
  let target = "queue";
  let isBusy = false;
  /** @type {() => View} */
  let outcome = () => null;
  /** @type {QueueList | null} */
  let suggested = null;

  /** @param {Fields} fields */
  async function publish(fields) {
    if (isBusy) return;
    isBusy = true;
    outcome = () => null;
    try {
      const answer = await api.send("POST", "publish", {}, requestFrom(fields));
      outcome = () => receipt(fields.queue, answer);
    } catch (error) {
      outcome = () => failure(reasonOf(error));
    }
    isBusy = false;
    redraw();
  }

  const destination = () =>
    h(
      "div.fields",
      field(
        "Send to",
        select(
          [
            ["queue", "A queue"],
            ["exchange", "An exchange"],
          ],
          { onchange: withValue((it) => (target = it)) },
        ),
      ),
      target === "queue" &&
        field(
          "Queue",
          input("queue", {
            required: true,
            list: "queues",
            value: parameter("queue"),
            placeholder: "Created if it is missing",
          }),
        ),
      target === "exchange" && [
        field("Exchange", input("exchange", { required: true, placeholder: "amq.topic" })),
        field("Routing key", input("routing_key")),
      ],
    );

  return {
    title: () => "Publish",
    async refresh() {
      suggested ??= await api.get("queues", { sort: "rate", limit: SUGGESTIONS_MAX });
    },
    view: () => [
      pageHeader("Publish", "Send one message. A client of any door can receive it."),
      form(
        "form.card.stack.sheet",
        publish,
        destination(),
        h(
          "datalist",
          { id: "queues" },
          suggested?.queues.map((it) => h("option", { value: it.name })),
        ),
        field("Body", textArea("body", 9, '{"order": 1042}')),
        field("Headers", textArea("headers", 2, '{"region": "eu"}')),
        moreOptions(),
        h("div.actions", submitButton([icon("send"), "Publish"], { "aria-disabled": isBusy })),
        outcome(),
      ),
    ],
  };
}
