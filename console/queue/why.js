// The broker's account of why a queue's messages do not move.
import { h } from "../lib/dom.js";
import { counted, words } from "../lib/format.js";
import { untrusted } from "../lib/text.js";
import { icon } from "../ui/icons.js";

/** @import { Finding } from "../lib/schemas.js" */

const looks = /** @type {const} */ ({
  stuck: { rank: 0, name: "warning", tone: "bad" },
  waiting: { rank: 1, name: "clock", tone: "warn" },
  fine: { rank: 2, name: "fine", tone: "good" },
});

/** For the causes whose own names do not say enough. @type {Record<string, string>} */
const headlines = {
  dropping: "Messages are being dropped",
  no_credit: "A consumer has no credit",
  not_reading: "A consumer is not reading",
  resting: "A consumer is resting",
  strict_priority: "Held for a higher priority",
  single_active: "One consumer at a time",
  key_blocked: "An ordering key is blocked",
  unsettled: "Waiting to be settled",
  pulled: "Read by polling",
};

/** @param {Finding} finding */
const keyOf = ({ cause, group, consumer }) => JSON.stringify([cause, group, consumer?.name]);

/** @param {Finding} finding */
function findingView(finding) {
  const { cause, severity, text, advice } = finding;
  return h(
    "div.finding",
    { key: keyOf(finding), class: looks[severity].tone },
    icon(looks[severity].name),
    h(
      "div",
      severity !== "fine" && h("h2", headlines[cause] ?? words(cause)),
      h("p.subtitle", untrusted(text)),
      advice && h("p.advice", untrusted(advice)),
    ),
  );
}

/** Shows the most serious. The rest are folded, so that the page below holds still. @param {Finding[]} findings */
export function whyView(findings) {
  const [first, ...rest] = findings.toSorted(
    // Findings of one cause come in the order of their consumers' turns, which keeps changing.
    (a, b) =>
      looks[a.severity].rank - looks[b.severity].rank ||
      (a.cause === b.cause ? keyOf(a).localeCompare(keyOf(b)) : 0),
  );
  if (!first) return null;
  return h(
    "section.notice.why",
    { "aria-label": "Why", class: looks[first.severity].tone },
    [findingView(first)],
    h(
      "details.more",
      { hidden: rest.length === 0 },
      h("summary", icon("chevron"), counted(rest.length, "more finding")),
      rest.map(findingView),
    ),
  );
}
