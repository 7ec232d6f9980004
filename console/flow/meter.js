/** @import { FlowEdge, FlowNode } from "../lib/schemas.js" */

/** Rates are taken over about this long, which steadies them. */
const WINDOW_MS = 7000;

/** @param {FlowNode} node */
export const nodeId = (node) => `${node.kind} ${node.name}`;

/** @param {FlowEdge} edge */
export const edgeId = (edge) =>
  JSON.stringify([nodeId(edge.from), nodeId(edge.to), edge.is_for_dead_letters ?? false]);

/** Turns the counts of the flow's edges into rates. */
export class FlowMeter {
  /** @type {{atMs: number, counts: Map<string, number | null>}[]} */
  #samples = [];

  /** @param {FlowEdge[]} edges @param {number} atMs */
  add(edges, atMs) {
    const counts = new Map(edges.map((edge) => [edgeId(edge), edge.count]));
    this.#samples = [...this.#samples.filter((it) => it.atMs > atMs - WINDOW_MS), { atMs, counts }];
  }

  /** Messages a second. Null until it has been counted twice. @param {FlowEdge} edge */
  rate(edge) {
    const id = edgeId(edge);
    const first = this.#samples.find((it) => it.counts.has(id));
    const last = this.#samples.at(-1);
    if (edge.count === null || !first || !last || first === last) return null;
    // Counts start again from 0 when the broker does.
    const moved = Math.max(edge.count - (first.counts.get(id) ?? 0), 0);
    return (1000 * moved) / (last.atMs - first.atMs);
  }
}
