// What holds for a queue, what leads to it, and what has happened to it.
import { h } from "../lib/dom.js";
import { count, duration, size, words } from "../lib/format.js";
import { untrusted } from "../lib/text.js";
import { card, emptyState, facts, stats, table } from "../ui/parts.js";

/** @import { QueueDetail } from "../lib/schemas.js" */

const isTime =
  /^(message.ttl|expires|max.age|backoff|backoff.max|deduplication.window|retention|keep.for)$/;

/** @param {string} name @param {string | number | boolean} value */
function ruleValue(name, value) {
  if (typeof value === "string") return h("code", untrusted(value));
  if (typeof value !== "number") return JSON.stringify(value);
  if (isTime.test(name)) return duration(value, 3);
  if (name.endsWith("bytes")) return size(value);
  return Number.isInteger(value) ? count(value) : String(value);
}

/** @param {QueueDetail} queue */
function rulesCard({ rules, policy }) {
  const entries = Object.entries(rules);
  return card(
    "Rules",
    policy && h("span.faint", "Policy ", untrusted(policy)),
    entries.length > 0
      ? facts(
          entries.map(([name, value]) => [
            words(name).replace("ttl", "TTL"),
            ruleValue(name, value),
          ]),
        )
      : emptyState(
          "queue",
          "No rules",
          "A policy can give it retries, a dead-letter queue, limits or a schema.",
        ),
  );
}

/** @param {QueueDetail} queue */
const bindingsCard = ({ bindings }) =>
  card(
    "Bindings",
    null,
    bindings.length > 0
      ? table(
          [
            { title: "Exchange", cell: (it) => untrusted(it.exchange || "(default)") },
            { title: "Key", cell: (it) => h("code", untrusted(it.key)) },
          ],
          bindings,
          (it) => JSON.stringify(it),
        )
      : emptyState("exchange", "No bindings", "It gets only what is sent straight to it."),
  );

/** @param {QueueDetail} queue */
export const rulesTab = (queue) => h("div.pair", rulesCard(queue), bindingsCard(queue));

/** @param {QueueDetail} queue */
export const countsCard = ({ counts }) =>
  card(
    "Since the broker started",
    null,
    stats(Object.entries(counts).map(([name, value]) => [words(name), count(value)])),
  );
