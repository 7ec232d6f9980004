// The dialog that returns dead letters to where they died.
import { reasonOf } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { queuePath } from "../lib/route.js";
import { untrusted } from "../lib/text.js";
import { button, checkbox, field, form, input, submitButton } from "../ui/controls.js";
import { closeDialog, openDialog } from "../ui/dialog.js";
import { facts, failure, notice, progress } from "../ui/parts.js";
import { deathReason } from "./deaths.js";

/** @import { Api } from "../lib/api.js" */
/** @import { Queue, Redriven } from "../lib/schemas.js" */
/** @import { Fields } from "../ui/controls.js" */

/** The sum of a run's slices. */
class Outcome {
  moved = 0;
  scanned = 0;
  total = 0;
  isRunning = true;
  isStopped = false;
  failure = "";
  /** @type {Map<string, number>} */
  destinations = new Map();
  /** @type {Map<string, number>} */
  skipped = new Map();

  /** @param {boolean} isDryRun */
  constructor(isDryRun) {
    this.isDryRun = isDryRun;
  }

  /** @param {Redriven} slice */
  add(slice) {
    /** @param {Map<string, number>} sums @param {string} key @param {number} amount */
    const increase = (sums, key, amount) => sums.set(key, amount + (sums.get(key) ?? 0));
    this.moved += slice.moved;
    this.scanned += slice.scanned;
    // What has moved has left the queue, so later totals are smaller.
    this.total = Math.max(this.total, slice.total);
    for (const it of slice.destinations) {
      increase(
        this.destinations,
        it.group ? `${it.queue} (group ${it.group})` : it.queue,
        it.count,
      );
    }
    for (const it of slice.skipped) increase(this.skipped, it.reason, it.count);
  }

  view() {
    if (this.isRunning) {
      const stop = button("Stop", () => (this.isStopped = true));
      return progress(this.isDryRun ? "Counting" : "Redriving", this, stop);
    }
    const messages = counted(this.moved, "message");
    const verdict = this.isDryRun
      ? `Would move ${messages}. Nothing has changed.`
      : `Moved ${messages}.`;
    const isClean = this.moved > 0 && this.skipped.size === 0 && !this.isStopped && !this.failure;
    return [
      failure(this.failure),
      (this.moved > 0 || !this.failure) &&
        notice(
          isClean ? "good" : "warn",
          h("strong", this.isStopped && "Stopped. ", verdict),
          [...this.destinations].map(([to, amount]) =>
            h("p", `${count(amount)} to `, untrusted(to)),
          ),
          [...this.skipped].map(([why, amount]) =>
            h("p", `${count(amount)} left because `, untrusted(why)),
          ),
        ),
    ];
  }
}

/** @param {Fields} which */
const conditions = (which) =>
  facts([
    ["Reason", which.reason && deathReason(which.reason)],
    ["Died in", which.from && untrusted(which.from)],
    ["Message", which.ref],
    ["Group", which.group && untrusted(which.group)],
    ["Containing", which.search && untrusted(which.search)],
    [
      "Filter",
      [which.filter, which.selector].filter(Boolean).map((it) => h("code", untrusted(it ?? "")))[0],
    ],
  ]);

const options = () => [
  checkbox("bypass", "Mark as a replay", [
    "Adds the header ",
    h("code", "bq-replay-bypass"),
    ", so that workers can skip side effects that have already happened.",
  ]),
  h(
    "div.fields",
    field("To another queue", input("to", { placeholder: "Where each died" })),
    field("At most", input("limit", { type: "number", min: 1, placeholder: "All" })),
  ),
];

/**
 * @param {Api} api
 * @param {Queue} queue
 * @param {Fields} which The API's conditions. None means all.
 * @param {() => void} changed
 */
export function openRedrive(api, queue, which, changed) {
  /** @type {Outcome | null} */
  let latest = null;

  /** @param {Fields} fields */
  async function run({ mode, bypass, to, limit }) {
    if (latest?.isRunning) return;
    const outcome = (latest = new Outcome(mode !== "move"));
    const left = () => (limit ? Number(limit) - outcome.moved : null);
    const query = () => ({
      ...which,
      to,
      bypass: Boolean(bypass),
      dry_run: outcome.isDryRun,
      limit: left(),
    });
    try {
      /** @type {AsyncGenerator<Redriven>} */
      const slices = api.slices("POST", `${queuePath(queue)}/redrive`, query);
      for await (const slice of slices) {
        outcome.add(slice);
        outcome.isStopped &&= slice.next !== null;
        redraw();
        if (outcome.isStopped || closed.aborted || left() === 0) break;
      }
    } catch (error) {
      outcome.failure = reasonOf(error);
    }
    outcome.isRunning = false;
    if (!outcome.isDryRun) changed();
    redraw();
  }

  const closed = openDialog(["Redrive from ", untrusted(queue.name)], () => {
    const props = { name: "mode", "aria-disabled": latest?.isRunning };
    return form(
      "form.stack",
      run,
      Object.values(which).some(Boolean)
        ? conditions(which)
        : h("p.subtitle", "Every dead letter that is ready now."),
      options(),
      latest?.view(),
      h(
        "footer.actions",
        button("Close", closeDialog),
        // Enter in a field presses the first of these, which changes nothing.
        h("button.button", { ...props, value: "count" }, "Dry run"),
        submitButton("Redrive", { ...props, value: "move" }),
      ),
    );
  });
}
