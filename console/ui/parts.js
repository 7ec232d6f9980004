// What pages are put together from.
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { untrusted } from "../lib/text.js";
import { icon } from "./icons.js";

/** @import { View } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */
/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

/** @param {View} title @param {View} subtitle @param {View[]} actions */
export const pageHeader = (title, subtitle, ...actions) =>
  h(
    "header.page-header",
    h("div", h("h1", title), h("p.subtitle", subtitle)),
    h("div.actions", actions),
  );

/** @param {View} title @param {View} aside @param {View[]} content */
export const card = (title, aside, ...content) =>
  h("section.card", h("header", h("h2", title), h("div.actions", aside)), content);

/** @param {Tone} tone @param {View} text */
export const badge = (tone, text) => h("span.badge", { class: tone }, text);

/** @param {IconName} name @param {string} title @param {View} help @param {View[]} actions */
export const emptyState = (name, title, help, ...actions) =>
  h(
    "div.empty",
    h("span.emblem", icon(name)),
    h("h3", title),
    h("p", help),
    h("div.actions", actions),
  );

/** @param {Tone} tone @param {View[]} content */
export const notice = (tone, ...content) =>
  h(
    "div.notice",
    { class: tone, role: tone === "bad" ? "alert" : "status" },
    icon(tone === "good" ? "fine" : "warning"),
    h("div", content),
  );

/** Nothing if there is no reason. @param {string} reason */
export const failure = (reason) => reason && notice("bad", untrusted(reason));

/** @param {[label: string, value: string, unit?: string][]} figures */
export const stats = (figures) =>
  h(
    "dl.stats",
    figures.map(([label, value, unit]) =>
      h("div", h("dt", label), h("dd", value, unit && h("small", unit))),
    ),
  );

/** Leaves out the rows with no value. @param {[label: View, value: View][]} rows */
export const facts = (rows) =>
  h(
    "dl.facts",
    rows.map(([label, value]) => (value || value === 0) && [h("dt", label), h("dd", value)]),
  );

/** A count, faint when it is 0. @param {number} value @param {(value: number) => string} format */
export const figure = (value, format = count) =>
  h("span", { class: value === 0 && "faint" }, format(value));

/** @param {string} verb @param {{scanned: number, total: number}} work @param {View} [action] */
export function progress(verb, { scanned, total }, action) {
  const max = Math.max(scanned, total);
  return h(
    "div.progress",
    h("progress", { max: 1, value: scanned / (max || 1), "aria-label": verb }),
    h("span", max > 0 ? `${verb}: ${count(scanned)} of ${count(max)}` : `${verb}…`),
    action,
  );
}

/**
 * @template Row
 * @typedef {object} Column
 * @property {View} title
 * @property {(row: Row) => View} cell
 * @property {string} [class] `number` aligns right, and `wide` hides it in a narrow window.
 * @property {"ascending" | "descending" | false} [sorted]
 */

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => string} keyOf
 */
export function table(columns, rows, keyOf) {
  const titles = columns.map((it) =>
    h("th", { class: it.class, scope: "col", "aria-sort": it.sorted }, it.title),
  );
  const cells = (/** @type {Row} */ row) =>
    columns.map((it) => h("td", { class: it.class }, it.cell(row)));
  const body = rows.map((row) => h("tr", { key: keyOf(row) }, cells(row)));
  return h("div.table", h("table", h("thead", h("tr", titles)), h("tbody", body)));
}
