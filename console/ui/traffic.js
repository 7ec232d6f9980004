// The rates and the backlog of a virtual host or a queue, since the console began to watch it.
import { h } from "../lib/dom.js";
import { count, rate } from "../lib/format.js";
import { chartCard } from "./chart.js";
import { stats } from "./parts.js";

/** @import { Traffic } from "../lib/schemas.js" */

const KEPT_MS = 5 * 60_000;

/** The messages that are not yet due. @param {Traffic} it */
export const waiting = (it) => it.backing_off + it.deferred + it.delayed;

/** @param {Traffic} it */
export const backlog = (it) => it.ready + it.in_flight + waiting(it);

/** @param {Traffic} it */
export const trafficStats = (it) =>
  stats([
    ["Published", rate(it.rates.published), "/s"],
    ["Settled", rate(it.rates.settled), "/s"],
    ["Ready", count(it.ready)],
    ["In flight", count(it.in_flight)],
    ["Waiting", count(waiting(it))],
    ["Consumers", count(it.consumers)],
  ]);

export class TrafficHistory {
  /** @type {{at: number, traffic: Traffic}[]} */
  #samples = [];

  /** @param {Traffic} traffic */
  add(traffic) {
    const at = Date.now();
    this.#samples = [...this.#samples.filter((it) => it.at > at - KEPT_MS), { at, traffic }];
  }

  charts() {
    /** @param {string} label @param {string} tone @param {(it: Traffic) => number} read */
    const line = (label, tone, read) => ({
      label,
      tone,
      points: this.#samples.map(({ at, traffic }) => ({ x: at, y: read(traffic) })),
    });
    const rates = [
      line("Published", "first", (it) => it.rates.published),
      line("Delivered", "second", (it) => it.rates.delivered),
      line("Settled", "third", (it) => it.rates.settled),
    ];
    const depths = [
      line("Ready", "first", (it) => it.ready),
      line("In flight", "second", (it) => it.in_flight),
      line("Waiting", "third", waiting),
    ];
    return h(
      "div.pair",
      chartCard("Messages a second", rates, rate),
      chartCard("Backlog", depths, count),
    );
  }
}
