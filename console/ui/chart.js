// A line chart of the last minutes. It uses only what Chart.js 3 and 4 have in common.
import { h } from "../lib/dom.js";
import { compact, timeOfDay } from "../lib/format.js";
import { card } from "./parts.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{label: string, tone: string, points: Point[]}} Series */
/** @typedef {import("chart.js").Chart<"line", Point[]>} LineChart */

const SPAN_MIN_MS = 60_000;
/** Nothing was polled in a longer gap, so no line crosses it. */
const GAP_MAX_MS = 15_000;

/** @type {Map<HTMLCanvasElement, LineChart>} */
const charts = new Map();

/** @param {HTMLCanvasElement} canvas */
function chartOn(canvas) {
  for (const [old, chart] of charts) {
    if (!old.isConnected && charts.delete(old)) chart.destroy();
  }
  const chart = charts.get(canvas) ?? new Chart(canvas, { type: "line", data: { datasets: [] } });
  charts.set(canvas, chart);
  return chart;
}

/**
 * @param {CSSStyleDeclaration} style The canvas's, which carries the theme.
 * @param {Point[]} points
 * @param {(value: number) => string} format
 * @returns {import("chart.js").ChartOptions<"line">}
 */
function optionsFor(style, points, format) {
  const max = points.at(-1)?.x ?? 0;
  const min = Math.min(points[0]?.x ?? 0, max - SPAN_MIN_MS);
  const font = { family: style.fontFamily, size: 11 };
  const ticks = { color: style.color, font, padding: 8 };
  // Version 3 has `drawBorder` where version 4 has `border`.
  const grid = { color: style.borderTopColor, drawTicks: false, drawBorder: false };
  const borderless = { border: { display: false } };
  const stepMs = max - min > 2 * SPAN_MIN_MS ? 60_000 : 20_000;
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    scales: {
      x: {
        ...borderless,
        type: "linear",
        min,
        max,
        grid: { ...grid, display: false },
        afterBuildTicks(axis) {
          axis.ticks = [];
          for (let at = Math.ceil(min / stepMs) * stepMs; at <= max; at += stepMs) {
            axis.ticks.push({ value: at });
          }
        },
        // Or the plot would change its width as labels pass its ends.
        afterFit: (axis) => (axis.paddingLeft = axis.paddingRight = 24),
        ticks: { ...ticks, maxRotation: 0, callback: (at) => timeOfDay(Number(at)) },
      },
      y: {
        ...borderless,
        min: 0,
        suggestedMax: 4,
        grid,
        ticks: { ...ticks, maxTicksLimit: 5, precision: 0, callback: (it) => compact(Number(it)) },
      },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        titleFont: font,
        bodyFont: font,
        padding: 10,
        boxPadding: 4,
        usePointStyle: true,
        callbacks: {
          title: ([item]) => timeOfDay(item?.parsed.x ?? 0),
          label: (item) => `${item.dataset.label}: ${format(item.parsed.y)}`,
        },
      },
    },
  };
}

/** @param {HTMLCanvasElement} canvas @param {Series[]} lines @param {(value: number) => string} format */
function plot(canvas, lines, format) {
  const style = getComputedStyle(canvas);
  const chart = chartOn(canvas);
  chart.options = optionsFor(style, lines[0]?.points ?? [], format);
  lines.forEach(({ label, tone, points }, index) => {
    const colour = style.getPropertyValue(`--line-${tone}`).trim();
    // A dataset that is kept keeps its tooltip.
    Object.assign((chart.data.datasets[index] ??= { data: [] }), {
      label,
      data: points,
      borderColor: colour,
      pointBackgroundColor: colour,
      backgroundColor: `${colour}1c`,
      fill: index === 0,
      borderWidth: 1.75,
      clip: 4,
      cubicInterpolationMode: "monotone",
      spanGaps: GAP_MAX_MS,
      pointRadius: points.map((_, at) => (at === points.length - 1 ? 2 : 0)),
    });
  });
  chart.update();
}

/** @param {string} title @param {Series[]} lines @param {(value: number) => string} format */
export function chartCard(title, lines, format) {
  const latest = lines.map((it) => `${it.label} ${format(it.points.at(-1)?.y ?? 0)}`);
  const canvas = h("canvas", {
    role: "img",
    "aria-label": `${title}: ${latest.join(", ")}`,
    drawn: (/** @type {HTMLCanvasElement} */ element) => plot(element, lines, format),
  });
  const legend = lines.map((it) => h("span.legend", { class: it.tone }, it.label));
  return card(title, legend, h("div.chart", canvas));
}
