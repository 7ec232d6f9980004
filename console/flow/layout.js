// Places the flow in four columns. It goes by names and edges alone, so that rates move nothing.
import { edgeId, nodeId } from "./meter.js";

/** @import { Flow, FlowEdge, FlowNode } from "../lib/schemas.js" */
/**
 * A node or, without one, the gap through which an edge passes the exchanges. `y` is its middle.
 * @typedef {{id: string, node: FlowNode | null, x: number, y: number, width: number, height: number}} Box
 */
/** @typedef {{edge: FlowEdge, boxes: Box[]}} Link */

/** Each one's left edge and width, as parts of the picture's. */
export const columns = {
  door: { title: "Doors", left: 0, width: 0.13 },
  exchange: { title: "Exchanges", left: 0.235, width: 0.145 },
  queue: { title: "Queues", left: 0.515, width: 0.215 },
  consumers: { title: "Consumers", left: 0.86, width: 0.14 },
};
const TOP = 30;
const NODE_HEIGHT = 42;
const PASSAGE_HEIGHT = 8;
const GAP = 12;

/** @param {string} a @param {string} b */
const byText = (a, b) => a.localeCompare(b, "en", { numeric: true });

/**
 * Those with the same source stand together, and a dead-letter queue follows the queue it serves.
 * @param {Box[]} queues
 * @param {FlowEdge[]} edges
 */
function inOrder(queues, edges) {
  /** @param {string} id @param {number} depth @returns {string} */
  const lineage = (id, depth) => {
    const [source] = edges
      .filter((edge) => nodeId(edge.to) === id && nodeId(edge.from) !== id)
      .map((edge) => nodeId(edge.from))
      .sort(
        (a, b) => Number(a.startsWith("queue")) - Number(b.startsWith("queue")) || byText(a, b),
      );
    if (!source) return id;
    return depth === 0 ? id : `${lineage(source, depth - 1)} ${id}`;
  };
  const lineages = new Map(queues.map((box) => [box, lineage(box.id, 4)]));
  return queues.sort((a, b) => byText(lineages.get(a) ?? "", lineages.get(b) ?? ""));
}

/** Stacks boxes downwards, each as near to its `y` as those above let it be. @param {Box[]} boxes */
function stack(boxes) {
  let top = TOP;
  for (const box of boxes) {
    box.y = Math.max(box.y, top + box.height / 2);
    top = box.y + box.height / 2 + GAP;
  }
}

/**
 * Puts each box level with its neighbours that have their place.
 * @param {Box[]} boxes
 * @param {Link[]} links
 * @param {number} bottom Where the column should end, if it fits.
 */
function align(boxes, links, bottom) {
  /** @type {Map<Box, number[]>} */
  const levels = new Map(boxes.map((box) => [box, []]));
  for (const { boxes: way, edge } of links) {
    if (edge.is_for_dead_letters) continue;
    way.forEach((box, index) => {
      for (const other of [way[index - 1], way[index + 1]]) {
        if (other?.y) levels.get(box)?.push(other.y);
      }
    });
  }
  for (const [box, ys] of levels) box.y = ys.reduce((sum, y) => sum + y, 0) / ys.length || bottom;
  boxes.sort((a, b) => a.y - b.y || byText(a.id, b.id));
  for (const box of boxes.toReversed()) {
    box.y = Math.min(box.y, bottom - box.height / 2);
    bottom = box.y - box.height / 2 - GAP;
  }
  stack(boxes);
}

/** @param {Flow} flow @param {number} pictureWidth */
export function layOut(flow, pictureWidth) {
  /** @type {Map<string, Box>} */
  const byId = new Map();
  /** @type {Record<FlowNode["kind"], Box[]>} */
  const inColumn = { door: [], exchange: [], queue: [], consumers: [] };

  /** @param {string} id @param {FlowNode | null} node */
  function boxOf(id, node) {
    let box = byId.get(id);
    if (!box) {
      const kind = node?.kind ?? "exchange";
      const x = Math.round(columns[kind].left * pictureWidth);
      const width = Math.round(columns[kind].width * pictureWidth);
      box = { id, node, x, y: 0, width, height: node ? NODE_HEIGHT : PASSAGE_HEIGHT };
      byId.set(id, box);
      inColumn[kind].push(box);
    }
    return box;
  }
  const boxOfNode = (/** @type {FlowNode} */ node) => boxOf(nodeId(node), node);

  for (const { name } of flow.queues) boxOfNode({ kind: "queue", name });
  const links = flow.edges.map((edge) => {
    const passes = edge.from.kind === "door" && edge.to.kind === "queue";
    const between = passes ? [boxOf(edgeId(edge), null)] : [];
    return { edge, boxes: [boxOfNode(edge.from), ...between, boxOfNode(edge.to)] };
  });

  const bottom = () => Math.max(...[...byId.values()].map((box) => box.y + box.height / 2));
  stack(inOrder(inColumn.queue, flow.edges));
  for (const boxes of [inColumn.exchange, inColumn.door, inColumn.consumers]) {
    align(boxes, links, bottom());
  }
  return { boxes: Object.values(inColumn).flat(), links, height: Math.ceil(bottom()) };
}
