// The broker's time, which the browser's may differ from.
import { h } from "./dom.js";
import { dateAndTime, duration } from "./format.js";

let skewMs = 0;

/** @param {number} brokerNow */
export function setClock(brokerNow) {
  skewMs = brokerNow - Date.now();
}

/** "3 min ago" or "in 20 s". @param {number} at */
export function relativeTime(at) {
  const ageMs = Date.now() + skewMs - at;
  const span = duration(Math.abs(ageMs), 0);
  const text = Math.abs(ageMs) < 1000 ? "just now" : ageMs > 0 ? `${span} ago` : `in ${span}`;
  return h("span.nowrap", { title: dateAndTime(at) }, text);
}
