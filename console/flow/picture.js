// Draws the flow from doors through exchanges to queues and consumers.
import { h, redraw } from "../lib/dom.js";
import { doorTitle } from "../lib/doors.js";
import { compact, counted, rate } from "../lib/format.js";
import { href, queuePath } from "../lib/route.js";
import { visible } from "../lib/text.js";
import { icon } from "../ui/icons.js";
import { statusOf } from "../ui/names.js";
import { backlog } from "../ui/traffic.js";
import { course } from "./course.js";
import { columns, layOut } from "./layout.js";
import { fitted, fonts, widthOf } from "./measure.js";
import { edgeId, nodeId } from "./meter.js";

/** @import { Flow, FlowEdge, FlowNode } from "../lib/schemas.js" */
/** @import { Box, Link } from "./layout.js" */
/** @import { FlowMeter } from "./meter.js" */

const WIDTH_MIN = 820;
const LABEL_WIDTH_MAX = 66;
const icons = /** @type {const} */ ({
  door: "door",
  exchange: "exchange",
  queue: "queue",
  consumers: "person",
});

let width = WIDTH_MIN;
/** The node that is pointed at, whose edges stand out. */
let pointedId = "";

/** @param {FlowNode} node */
function titleOf({ kind, name }) {
  if (kind === "door" || kind === "consumers") return visible(doorTitle(name));
  return visible(name) || "(default)";
}

/** @param {FlowEdge} edge @param {number | null} perSecond */
function describe(edge, perSecond) {
  return [
    `${titleOf(edge.from)} to ${titleOf(edge.to)}`,
    edge.is_for_dead_letters && "dead letters",
    edge.label && visible(edge.label),
    perSecond !== null && `${rate(perSecond)} a second`,
    edge.count !== null && `${counted(edge.count, "message")} so far`,
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * A binding has no count of its own. It is taken to carry messages while it lies between a door
 * that sends some and a queue that gets some.
 * @param {Flow} flow
 * @param {FlowMeter} meter
 */
function busyBindings({ edges, queues }, meter) {
  const bindings = edges.filter((it) => it.count === null && !it.is_for_dead_letters);
  /** @param {FlowNode[]} starts @param {"from" | "to"} near @param {"from" | "to"} far */
  const reached = (starts, near, far) => {
    const ids = new Set(starts.map(nodeId));
    const byNear = Map.groupBy(bindings, (it) => nodeId(it[near]));
    for (const id of ids) for (const it of byNear.get(id) ?? []) ids.add(nodeId(it[far]));
    return ids;
  };
  const fed = reached(
    edges.filter((it) => meter.rate(it)).map((it) => it.to),
    "from",
    "to",
  );
  const filling = queues.filter((it) => it.rates.published > 0);
  const feeding = reached(
    filling.map(({ name }) => ({ kind: "queue", name })),
    "to",
    "from",
  );
  return new Set(bindings.filter((it) => fed.has(nodeId(it.from)) && feeding.has(nodeId(it.to))));
}

/** @param {Link} link @param {FlowMeter} meter @param {boolean} seemsBusy */
function drawLink({ edge, boxes }, meter, seemsBusy) {
  const isFaded = pointedId !== "" && boxes.every((box) => box.id !== pointedId);
  const perSecond = meter.rate(edge);
  const { d, x, y } = course(boxes);
  const key = edgeId(edge);
  const tone = edge.is_for_dead_letters ? "dead" : perSecond || seemsBusy ? "moving" : "idle";
  const props = { key, class: isFaded ? `${tone} faded` : tone };
  const thickness = 1.25 + Math.min(Math.log10(1 + (perSecond ?? 0)) * 0.6, 3);
  const text = perSecond
    ? `${rate(perSecond)}/s`
    : fitted(visible(edge.label ?? ""), fonts.small, LABEL_WIDTH_MAX);
  const labelWidth = widthOf(text, fonts.small) + 14;
  return {
    line: h(
      "path.edge",
      { ...props, d, "stroke-width": thickness },
      h("title", describe(edge, perSecond)),
    ),
    label:
      text &&
      h(
        "g.edge-label",
        { ...props, transform: `translate(${x} ${y})` },
        h("rect", { x: -labelWidth / 2, y: -9, width: labelWidth, height: 18, rx: 9 }),
        h("text", { class: perSecond && "rate", y: 4 }, text),
      ),
  };
}

/** The second line of a node that is no queue. @param {FlowNode} node @param {Flow} flow @param {FlowMeter} meter */
function detailOf(node, flow, meter) {
  const end = node.kind === "door" ? "from" : "to";
  const edges = flow.edges.filter((edge) => nodeId(edge[end]) === nodeId(node));
  const sum = (/** @type {(edge: FlowEdge) => number | null | undefined} */ read) =>
    edges.reduce((total, edge) => total + (read(edge) ?? 0), 0);
  const consumers = sum((edge) => edge.consumers);
  if (consumers > 0) return counted(consumers, "consumer");
  const perSecond = sum((edge) => meter.rate(edge));
  if (perSecond > 0) return `${rate(perSecond)}/s`;
  return edges.some((edge) => edge.count) ? `${compact(sum((edge) => edge.count))} so far` : "";
}

/** @param {Box} box @param {FlowNode} node @param {Flow} flow @param {FlowMeter} meter */
function drawNode(box, node, flow, meter) {
  const queue = node.kind === "queue" && flow.queues.find((it) => it.name === node.name);
  const status = queue && statusOf(queue);
  const held = queue && backlog(queue) > 0 ? ` · ${compact(backlog(queue))} held` : "";
  const detail = status ? status.label + held : detailOf(node, flow, meter);
  const room = box.width - (status ? 58 : 42);
  const point = () => (pointedId = box.id);
  const unpoint = () => (pointedId = "");
  return h(
    queue ? "a.node" : "g.node",
    {
      key: box.id,
      href: queue && href(queuePath(queue)),
      transform: `translate(${box.x} ${Math.round(box.y)})`,
      onpointerenter: point,
      onpointerleave: unpoint,
      onfocus: queue ? point : undefined,
      onblur: queue ? unpoint : undefined,
    },
    h("title", `${titleOf(node)}${detail && `: ${detail}`}`),
    h("rect", { y: -box.height / 2, width: box.width, height: box.height, rx: 8 }),
    icon(icons[node.kind], { x: 11, y: -8 }),
    h("text.title", { x: 35, y: detail ? -3 : 4 }, fitted(titleOf(node), fonts.title, room)),
    h("text.detail", { x: 35, y: 12 }, detail),
    status && h("circle.dot", { class: status.tone, cx: box.width - 14, r: 3.5 }),
  );
}

/** @param {HTMLElement} holder */
function fitTo(holder) {
  const fitting = Math.max(holder.clientWidth, WIDTH_MIN);
  if (fitting !== width) redraw();
  width = fitting;
  if (!holder.querySelector(".node:hover, .node:focus")) pointedId = "";
}

/** @param {Flow} flow @param {FlowMeter} meter */
export function flowPicture(flow, meter) {
  const { boxes, links, height } = layOut(flow, width);
  const busy = busyBindings(flow, meter);
  const edges = links.map((link) => drawLink(link, meter, busy.has(link.edge)));
  const picture = h(
    "svg",
    { width, height: height + 2, role: "group", "aria-label": "The flow of messages" },
    Object.values(columns).map((it) => h("text.heading", { x: it.left * width, y: 12 }, it.title)),
    edges.map((it) => it.line),
    edges.map((it) => it.label),
    boxes.map((box) => box.node && drawNode(box, box.node, flow, meter)),
  );
  return h("div.flow", h("div", { drawn: fitTo }, picture));
}
