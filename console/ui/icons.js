import { h } from "../lib/dom.js";

/** @param {number} x @param {number} y @param {number} r */
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const ring = circle(8, 8, 6.25);

/** Strokes on a square of 16. */
const paths = {
  pulse: "M1.5 8.5h3l2-5.5 3 10 2-4.5h3",
  queue: "M2.5 3.5h11M2.5 8h11M2.5 12.5h7",
  tray: "M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l1 1.7h3l1-1.7H14",
  story: `${circle(4, 3.5, 1.7)}${circle(4, 12.5, 1.7)}M4 5.3v5.4M8.5 3.5H14M8.5 8H12M8.5 12.5H14`,
  send: "M14 2L2 6.8l5 2.2 2.2 5zM14 2L7 9",
  plug: "M5.8 1.8V5M10.2 1.8V5M3.5 5h9v2a4.5 4.5 0 0 1-9 0zM8 11.5v2.8",
  cluster: "M2.5 2.5h11v4.3h-11zM2.5 9.2h11v4.3h-11zM5 4.6h.1M5 11.4h.1",
  door: "M9 2.5h4v11H9M2 8h7.5M7 5.3L9.7 8 7 10.7",
  exit: "M7 2.5H3v11h4M6.5 8H14M11.3 5.3L14 8l-2.7 2.7",
  exchange:
    "M1.5 8H5c3 0 2.5-4 5.5-4H14M5 8c3 0 2.5 4 5.5 4H14M12.2 2.2L14 4l-1.8 1.8M12.2 10.2L14 12l-1.8 1.8",
  person: `${circle(8, 5.2, 2.7)}M2.8 14c.3-2.6 2.3-3.8 5.2-3.8s4.9 1.2 5.2 3.8`,
  search: `${circle(7, 7, 4.5)}M10.4 10.4L14 14`,
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  bin: "M2.5 4.2h11M6 4V2.2h4V4M3.8 4.5l.7 9.3h7l.7-9.3",
  back: "M5.5 2.5L2.5 5.5l3 3M2.7 5.5h6.8a4 4 0 0 1 0 8H6",
  refresh: "M13.5 8A5.5 5.5 0 1 1 12 4.2l1.4 1.4M13.5 2.2v3.5H10",
  plus: "M8 3v10M3 8h10",
  cross: "M4 4l8 8M12 4l-8 8",
  tick: "M3.2 8.5l3.2 3.2 6.4-7.2",
  arrow: "M2.5 8h11M9.5 4l4 4-4 4",
  chevron: "M6 3.8L10.2 8 6 12.2",
  down: "M8 3v10M4.5 9.5L8 13l3.5-3.5",
  fine: `${ring}M5.3 8.2l1.9 1.9 3.5-4`,
  clock: `${ring}M8 4.7V8l2.2 1.4`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  sun: `${circle(8, 8, 2.7)}M8 1.3v1.2M8 13.5v1.2M1.3 8h1.2M13.5 8h1.2M3.3 3.3l.8.8M11.9 11.9l.8.8M3.3 12.7l.8-.8M11.9 4.1l.8-.8`,
  moon: "M13.7 9.6A6 6 0 1 1 6.4 2.3a5.2 5.2 0 0 0 7.3 7.3z",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name @param {{x: number, y: number}} [at] Its place inside a picture. */
export const icon = (name, at) =>
  h(
    "svg.icon",
    { viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": true, ...at },
    h("path", { d: paths[name] }),
  );
