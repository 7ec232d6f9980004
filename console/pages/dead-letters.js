// Each dead-letter queue's messages, counted by why they died and where.
import { reasonOf } from "../lib/api.js";
import { relativeTime } from "../lib/clock.js";
import { h, redraw } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { href, queuePath } from "../lib/route.js";
import { shortened, untrusted } from "../lib/text.js";
import { deathReason } from "../queue/deaths.js";
import { openRedrive } from "../queue/redrive.js";
import { button, linkButton } from "../ui/controls.js";
import { queueLink } from "../ui/names.js";
import { card, emptyState, failure, pageHeader, progress } from "../ui/parts.js";

/** @import { Api } from "../lib/api.js" */
/** @import { Context, Page } from "../lib/page.js" */
/** @import { DeathCount, DeathCounts, Queue, QueueList } from "../lib/schemas.js" */

const QUEUES_MAX = 50;
const REASONS_MAX = 100;
/** Counting reads every message, so a queue is left alone for this many times as long as it took. */
const REST_FACTOR = 20;

/** @param {DeathCount} it */
const keyOf = (it) => JSON.stringify([it.reason, it.from]);

/** The counts of one queue. */
class Tally {
  /** @type {DeathCount[] | null} */
  reasons = null;
  /** @type {{scanned: number, total: number} | null} */
  work = null;
  failure = "";
  restsUntilMs = 0;
  #countedState = "";

  /** Counts again if the queue has changed. @param {Api} api @param {Queue} queue */
  async update(api, queue) {
    const state = JSON.stringify([queue.ready, queue.counts]);
    const startMs = performance.now();
    if (state === this.#countedState || startMs < this.restsUntilMs) return;
    try {
      this.reasons = await this.#count(api, queue);
      this.#countedState = state;
      this.failure = "";
    } catch (error) {
      this.failure = reasonOf(error);
    }
    this.work = null;
    this.restsUntilMs = performance.now() + REST_FACTOR * (performance.now() - startMs);
    redraw();
  }

  /** @param {Api} api @param {Queue} queue */
  async #count(api, queue) {
    /** @type {Map<string, DeathCount>} */
    const sums = new Map();
    /** @type {AsyncGenerator<DeathCounts>} */
    const slices = api.slices("GET", `${queuePath(queue)}/dead-letters`, () => ({}));
    for await (const { reasons, scanned, total, next } of slices) {
      for (const it of reasons) {
        const sum = sums.get(keyOf(it));
        const latest = sum && sum.last_at > it.last_at ? sum : it;
        sums.set(keyOf(it), { ...latest, count: it.count + (sum?.count ?? 0) });
      }
      if (next !== null) this.work = { scanned: scanned + (this.work?.scanned ?? 0), total };
      redraw();
    }
    return [...sums.values()].sort((a, b) => b.count - a.count).slice(0, REASONS_MAX);
  }
}

/** @param {Context} context @param {Queue} queue @param {Tally} tally */
function queueCard({ api, pollNow }, queue, tally) {
  const changed = () => {
    tally.restsUntilMs = 0;
    pollNow();
  };
  /** @param {DeathCount} it */
  const row = (it) => {
    const { reason, from } = it;
    return h(
      "li",
      { key: keyOf(it) },
      h("strong.amount", count(it.count)),
      h(
        "div",
        h("p", h("strong", deathReason(reason)), " in ", queueLink({ name: from })),
        h(
          "p.faint",
          "Latest ",
          relativeTime(it.last_at),
          it.error && [": ", h("code", untrusted(shortened(it.error, 200)))],
        ),
      ),
      h(
        "div.actions",
        linkButton("Browse", href(queuePath(queue), { reason, from })),
        button("Redrive", () => openRedrive(api, queue, { reason, from }, changed), {
          icon: "back",
        }),
      ),
    );
  };
  return card(
    [queueLink(queue), h("span.faint", counted(queue.ready, "message"))],
    button("Redrive all", () => openRedrive(api, queue, {}, changed), { isOff: queue.ready === 0 }),
    failure(tally.failure),
    tally.work && progress("Counting", tally.work),
    h("ul.reasons", tally.reasons?.map(row)),
    tally.reasons?.length === 0 && h("p.aside", "None of its ready messages is a dead letter."),
  );
}

/** @param {QueueList} list */
const noDeadLetters = ({ total }) =>
  h(
    "section.card",
    emptyState(
      "fine",
      "No dead letters",
      total > 0
        ? "Every dead-letter queue is empty."
        : [
            "A message that fails for good lands here, once its queue has a policy with ",
            h("code", "attempts"),
            " and a ",
            h("code", "dead_letter_queue"),
            ".",
          ],
    ),
  );

/** @param {Context} context @returns {Page} */
export function deadLettersPage(context) {
  const { api } = context;
  /** @type {QueueList | null} */
  let list = null;
  /** @type {Map<string, {queue: Queue, tally: Tally}>} */
  let shown = new Map();
  let isCounting = false;

  async function countInTurn() {
    isCounting = true;
    for (const { queue, tally } of shown.values()) await tally.update(api, queue);
    isCounting = false;
  }

  return {
    title: () => "Dead letters",
    async refresh() {
      /** @type {QueueList} */
      const latest = await api.get("queues", {
        dead_letters: true,
        sort: "backlog",
        limit: QUEUES_MAX,
      });
      list = latest;
      shown = new Map(
        latest.queues
          .filter((queue) => queue.ready > 0)
          .sort((a, b) => a.name.localeCompare(b.name))
          .map((queue) => [
            queue.url_name,
            { queue, tally: shown.get(queue.url_name)?.tally ?? new Tally() },
          ]),
      );
      if (!isCounting) countInTurn();
    },
    view: () => [
      pageHeader(
        "Dead letters",
        "Messages that failed for good, by reason. A redrive returns each to where it died.",
      ),
      [...shown].map(([key, it]) => h("div", { key }, queueCard(context, it.queue, it.tally))),
      list && shown.size === 0 && noDeadLetters(list),
      shown.size === QUEUES_MAX && h("p.faint", `These are the ${QUEUES_MAX} longest queues.`),
    ],
  };
}
