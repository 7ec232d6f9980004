// The curve that an edge takes between its boxes, and the point where its label goes.

/** @import { Box } from "./layout.js" */
/** @typedef {{d: string, x: number, y: number}} Course */

/** How far from a box's middle the edges meet it that do not go forwards. */
const ASIDE = 12;

/**
 * @param {[number, number]} start
 * @param {[number, number]} end
 * @param {number} t Where on it the label goes, from 0 to 1.
 * @returns {Course}
 */
function bend([x1, y1], [x2, y2], t = 0.5) {
  const middle = (x1 + x2) / 2;
  return {
    d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`,
    x: x1 * (1 - t) ** 3 + 3 * t * (1 - t) * middle + x2 * t ** 3,
    y: y1 + (y2 - y1) * t * t * (3 - 2 * t),
  };
}

/** @param {Box} box */
const right = (box) => box.x + box.width;

/** Within one column. @param {Box} from @param {Box} to @returns {Course} */
function loop(from, to) {
  const x = right(from);
  const reach = x + 16 + Math.min(Math.abs(to.y - from.y) / 16, 14);
  const aside = to.y >= from.y ? ASIDE : -ASIDE;
  const [y1, y2] = [from.y + aside, to.y - aside];
  return { d: `M${x} ${y1}C${reach} ${y1} ${reach} ${y2} ${x} ${y2}`, x: reach, y: (y1 + y2) / 2 };
}

/** @param {Box[]} boxes Its two ends, and perhaps a passage between them. @returns {Course} */
export function course(boxes) {
  const [from, via, to = via] = /** @type {[Box, Box, Box?]} */ (boxes);
  if (to.x === from.x) return loop(from, to);
  if (to.x < from.x) return bend([from.x, from.y + ASIDE], [right(to), to.y - ASIDE]);
  if (to === via) {
    // Labels keep to the end that has fewer edges, where they do not meet.
    const t = from.node?.kind === "exchange" ? 0.66 : 0.38;
    return bend([right(from), from.y], [to.x, to.y], t);
  }
  const entry = bend([right(from), from.y], [via.x, via.y]);
  const exit = bend([right(via), via.y], [to.x, to.y]);
  return { d: `${entry.d}H${right(via)}${exit.d}`, x: via.x + via.width / 2, y: via.y };
}
